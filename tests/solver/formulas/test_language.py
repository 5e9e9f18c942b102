import math

import numpy as np
import pytest

from activefusion_solver.formulas.distributions import parse_distribution
from activefusion_solver.formulas.language import FormulaError, name_in_formula, parse_formula

SCOPE = {"a": np.float64(3), "White cells": np.float64(4), "lambda": np.float64(2)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("=1 + 2 * a ^ 2 / 6", 4),
        ("-a^2 + 2^3^2 + 2^-1", 503.5),
        ("= [White cells] * 25% + lambda + 007 + .5e1", 15),
        ("IF(a >= 3 AND NOT a = 4, 1, 2) + (a <> 3 or 0)", 1),
        ("(1 < a < 2) + (1 < a <= 3) + (a > 1) + (a > 2)", 3),
        ("min(a, 2, 5) + Max (a, 2) + abs(-1) + sum(1, 2)", 9),
        ("exp(log(a)) + sqrt(16) + expit(logit(0.25))", 7.25),
        ("discount(10%, 2) + annuity(0.1, 2) + annuity(0, 5)", 2 / 1.21 + 1 / 1.1 + 5),
        ("if(a > 0, 1, 1 / 0)", 1),
        ("9^9^9^9", math.inf),
        ("if(log(-1) > 0, 1, 2)", math.nan),
        ("(-8)^0.5", math.nan),
    ],
)
def test_a_formula_means_what_it_does_in_mathematics(text, value):
    assert parse_formula(text).evaluate(SCOPE) == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("=", "is empty"),
        ("=(a + 1", "pair up"),
        ("=2a", "operator between"),
        ("=White cells", "in .brackets."),
        ("=1,5", "1234.5"),
        ("=if(a; 1; 2)", "with commas"),
        ("=sqr(a)", "Did you mean 'sqrt'"),
        ("=if(a, 1)", r"if\(condition, then, otherwise\)"),
        ("='a' + 1", "quoted state as a number"),
        ("=a < 'yes'", "quoted state as a number"),
        ("=a.real", "stray"),
        ("=open('file')", "not a function"),
        ("=a // 2", "cannot be read"),
        ("=min(*a)", "cannot be read"),
        ("=" + "(" * 1000 + "1" + ")" * 1000, "within one another"),
        ("=" + "-" * 4000 + "1", "within one another"),
        ("=" + "1+" * 2400 + "1", "within one another"),
        ("=" + "1" * 6000, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_comes_with_its_fix(text, advice):
    with pytest.raises(FormulaError, match=advice):
        parse_formula(text)


def test_any_text_is_computed_or_refused_in_words():
    rng = np.random.default_rng(0)
    parts = [*"a1+-*/^(),<=>'[].%e ", "if", "min", " and ", " not ", "'x'", "²", "x0", "\n", "_if"]
    computed = 0
    for _ in range(5000):
        try:
            formula = parse_formula("".join(rng.choice(parts, rng.integers(1, 7))))
        except FormulaError:
            continue
        computed += np.ndim(formula.evaluate(dict.fromkeys(formula.references, SCOPE["a"]))) == 0
    assert computed > 100


@pytest.mark.parametrize("name", ["if", "and", "2nd", "a]b", "größe", "it's", "x0", "e1"])
def test_any_id_can_be_written_in_a_formula(name):
    assert parse_formula(f"=2 * {name_in_formula(name)}").names == [name]


@pytest.mark.parametrize(
    ("text", "mean", "sd"),
    [
        ("normal(a, 2)", 3, 2),
        ("Beta(2, 6)", 0.25, (12 / 576) ** 0.5),
        ("beta(sd=0.1, mean=0.3)", 0.3, 0.1),
        ("gamma(shape=4, rate=2)", 2, 1),
        ("gamma(shape=4, scale=2)", 8, 4),
        ("lognormal(meanlog=0, sdlog=0.5)", 1.133148, 0.603901),
        ("exponential(rate=4)", 0.25, 0.25),
        ("uniform(0, max(a, 1))", 1.5, 0.75**0.5),
        ("triangular(0, 0, 3)", 1, 0.5**0.5),
        ("pert(0, 1, 8)", 2, (12 / 7) ** 0.5),
        ("binomial(100, 0.2)", 20, 4),
        ("poisson(9)", 9, 3),
        *((f"{own}(mean=5, sd=2)", 5, 2) for own in ("gamma", "lognormal", "uniform", "pert")),
        ("triangular(mean=5, sd=2)", 5, 2),
    ],
)
def test_a_distribution_has_its_textbook_moments_and_range(text, mean, sd):
    distribution = parse_distribution(text)
    draws = distribution.draw(SCOPE, np.random.default_rng(0), 40_000)
    assert distribution.mean(SCOPE) == pytest.approx(mean, rel=1e-6)
    assert (draws.mean(), draws.std()) == pytest.approx((mean, sd), rel=0.03)
    assert distribution.interval(SCOPE) == pytest.approx(
        np.quantile(draws, [0.025, 0.975]), abs=1 if distribution.family.discrete else 0.1 * sd
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("gamma(2, 3)", "shape=…, rate=…"),
        ("bta(1, 2)", "Did you mean 'beta'"),
        ("beta(mean=0.5, sd=0.6)", "an sd below"),
        ("gamma(mean=1, sd=-1)", "above 0"),
        ("triangular(0, 5, 1)", "rising order"),
        ("normal(1, mean=2)", "wrong arguments"),
        ("0.3", "as in beta"),
    ],
)
def test_an_ambiguous_or_impossible_distribution_is_refused(text, advice):
    with pytest.raises(FormulaError, match=advice):
        parse_distribution(text).mean({})
