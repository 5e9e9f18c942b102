"""Random searches, judged by plain Bayes, by sampling and by brute force."""

import numpy as np
import pytest
from scipy.special import digamma, entr
from scipy.stats import beta, dirichlet

from activefusion_solver.multiresolution.search import AnsweredQuery, ItemSearch
from tests.oracle.queries import information, random_search, share_of_optimum


def item_values(search):
    ranking = search.ranking(len(search.items))
    assert [i.value for i in ranking] == pytest.approx(sorted(i.value for i in ranking)[::-1])
    return np.array([item.value for item in sorted(ranking, key=lambda item: int(item.id))])


def membership(search, query):
    return np.array([[name in cluster for name in search.items.ids] for cluster in query], float)


def answer_chances(search, query):
    """P(answer | item) as [answer, item], "none" last."""
    k, noise = search.options.k, search.options.noise
    shown = (1 - noise) * membership(search, query) + noise / (k + 1)
    return np.vstack([shown, 1 - shown.sum(axis=0)])


def drawn_weights(search, draws=40_000):
    """Sample a Dirichlet tree, as [item, draw]."""
    random, tree, belief = np.random.default_rng(0), search.items.tree, search.belief
    weights = np.ones((len(tree), draws))
    for node in np.flatnonzero(tree.left):
        left = tree.left[node]
        part = random.beta(*belief.masses.share[left : left + 2] * belief.counts[node], draws)
        weights[left], weights[left + 1] = weights[node] * part, weights[node] * (1 - part)
    return weights[tree.leaves]


@pytest.mark.parametrize("seed", range(10))
def test_single_target_is_exact_bayes(seed):
    search, random = random_search(seed, count=30, noise=0.2), np.random.default_rng(seed)
    belief = search.items.prior
    for _ in range(8):
        query = search.query()
        assert membership(search, query).sum(axis=0).max() == 1
        chances = answer_chances(search, query)
        mutual = entr(chances @ belief).sum() - entr(chances).sum(axis=0) @ belief
        assert information(search, [[c.node for c in query]])[0] == pytest.approx(mutual)
        index = random.integers(-1, len(query))
        search.answer(None if index < 0 else index)
        belief = belief * chances[index] / (belief @ chances[index])
        assert item_values(search) == pytest.approx(belief)
        assert search.uncertainty == pytest.approx(entr(belief).sum() / np.log(2))


@pytest.mark.parametrize("seed", range(5))
def test_yes_or_no_about_one_item_is_exact_bayes(seed):
    search, random = random_search(seed, response="threshold"), np.random.default_rng(seed)
    belief = search.items.prior
    for _ in range(4):
        inside = membership(search, search.query())
        said_yes = random.random(len(inside)) < 0.3
        search.answer(np.flatnonzero(said_yes))
        belief = belief * np.where(inside == said_yes[:, None], 0.9, 0.1).prod(axis=0)
        assert item_values(search) == pytest.approx(belief / belief.sum())


@pytest.mark.parametrize("seed", range(5))
def test_tree_information_agrees_with_sampling(seed):
    search = random_search(seed, answers=6, goal="several", noise=0, concentration=3, k=3)
    query = search.query()
    cells = np.maximum(answer_chances(search, query) @ drawn_weights(search), 0)
    sampled = entr(cells.mean(axis=1)).sum() - entr(cells).sum(axis=0).mean()
    assert information(search, [[c.node for c in query]])[0] == pytest.approx(sampled, rel=0.03)


@pytest.mark.parametrize("index", [0, -1])
def test_each_branch_keeps_the_mean_and_variance_of_the_sampled_posterior(index):
    search = random_search(3, answers=4, goal="several", noise=0.2, concentration=5)
    weights = drawn_weights(search)
    likelihood = answer_chances(search, search.query())[index] @ weights
    search.answer(None if index else 0)
    tree, belief = search.items.tree, search.belief
    for node in np.flatnonzero(tree.left):
        left = tree.left[node]
        part, whole = (weights[tree.start[n] : tree.stop[n]].sum(axis=0) for n in (left, node))
        ratio = part[whole > 0] / whole[whole > 0]
        sampled = [np.average(ratio**power, weights=likelihood[whole > 0]) for power in (1, 2)]
        fitted = beta(*belief.masses.share[left : left + 2] * belief.counts[node])
        assert [fitted.moment(1), fitted.moment(2)] == pytest.approx(sampled, abs=0.007)


def test_a_weights_interval_agrees_with_sampling():
    search = random_search(1, answers=20, goal="several", concentration=5)
    leader = search.ranking(1)[0]
    sampled = np.quantile(drawn_weights(search)[int(leader.id)], [0.025, 0.975])
    assert leader.interval == pytest.approx(sampled, abs=0.02)


@pytest.mark.parametrize("seed", range(40))
def test_the_flat_projection_never_raises_expected_entropy(seed):
    options = {"method": "published", "noise": seed % 2 / 5, "concentration": 1 + seed / 2}
    search = random_search(seed, count=7, answers=seed % 3, k=2, **options)
    counts, query = search.belief.item_counts, search.query()
    chances = answer_chances(search, query) @ (counts / counts.sum())
    expected = 0
    for index, chance in enumerate(chances):
        if chance > 1e-12:
            step = AnsweredQuery([cluster.node for cluster in query], [index][: len(query) - index])
            after = ItemSearch(search.items, search.options, [*search.steps, step])
            expected += chance * dirichlet(after.belief.item_counts).entropy()
    assert expected <= dirichlet(counts).entropy() + 1e-9


def test_the_flat_projection_keeps_the_expected_logs_of_a_noisy_posterior():
    search = random_search(2, count=6, k=2, method="published", noise=0.3, concentration=12)
    weights = np.random.default_rng(0).dirichlet(search.belief.item_counts, 200_000).T
    likelihood = answer_chances(search, search.query())[-1] @ weights
    search.answer(None)
    counts = search.belief.item_counts
    sampled = np.log(weights) @ likelihood / likelihood.sum()
    assert digamma(counts) - digamma(counts.sum()) == pytest.approx(sampled, rel=0.005)


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("goal", ["one", "several"])
def test_chosen_queries_are_close_to_the_best(goal, costs):
    shares = [
        share_of_optimum(random_search(seed, answers=seed % 4, costs=costs, goal=goal))
        for seed in range(50)
    ]
    assert np.mean(shares) >= 0.995
    assert 0.85 <= min(shares) <= max(shares) <= 1 + 1e-9


@pytest.mark.parametrize("response", ["threshold", "noisy_or"])
def test_yes_or_no_queries_are_the_best_for_their_score(response):
    for seed in range(10):
        search = random_search(seed, answers=seed % 3, goal="several", response=response)
        assert share_of_optimum(search) == pytest.approx(1)
