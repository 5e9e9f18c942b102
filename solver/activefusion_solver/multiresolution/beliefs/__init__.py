"""What is believed about the items, for each goal and each kind of answer."""

from activefusion_solver.multiresolution.beliefs.annotation import NoisyOr, Thresholded
from activefusion_solver.multiresolution.beliefs.base import ItemBelief
from activefusion_solver.multiresolution.beliefs.dirichlet_tree import DirichletTree
from activefusion_solver.multiresolution.beliefs.flat import FlatDirichlet
from activefusion_solver.multiresolution.beliefs.single_target import SingleTarget
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import LocateOptions


def prior_belief(items: Items, options: LocateOptions) -> ItemBelief:
    if options.response == "threshold":
        return Thresholded(items, options)
    if options.response == "noisy_or":
        return NoisyOr(items, options)
    if options.method == "published":
        return FlatDirichlet(items, options)
    return (SingleTarget if options.goal == "one" else DirichletTree)(items, options)
