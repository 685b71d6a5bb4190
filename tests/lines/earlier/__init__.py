"""The engine that ran lines before they were lowered, kept as a check. It knows nothing of resources."""

from deskit.kernel.perturbation import UNDISTURBED
from deskit.kernel.streams import Streams
from tests.lines.earlier.engine import LineEngine
from tests.lines.earlier.links import link_back, targets_of
from tests.lines.earlier.plans import Plan, Planner


def earlier_engine(model):
    planner, targets = Planner(model.settings, model.attributes), targets_of(model.components)
    scope = planner.scope
    plans = {
        c.name: Plan(c, targets[c.name], scope.declare_figures(c.name, c.figures)) for c in model.components
    }
    scope.tallies.update(model.scope.tallies)
    for plan in plans.values():
        planner.fill(plan)
    link_back(plans)
    return LineEngine(scope, plans, Streams(model.seed, 0, model.streams, model.generator, UNDISTURBED), ())
