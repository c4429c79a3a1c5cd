"""Programs written from the manual of 0.1.0 import the oracle package as `steps`."""

from reasoning_core.oracle import conversion, engine


def test_the_documented_paths_give_the_same_objects():
    from reasoning_core.steps.conversion import solver_steps
    from reasoning_core.steps.engine import Engine

    assert Engine is engine.Engine
    assert solver_steps is conversion.solver_steps
