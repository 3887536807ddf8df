"""Reduces a failing model to one from which nothing more can be taken."""

from tests.random_models.check import Discarded, Failure, check


def without(model, removed):
    """What is still read of their results becomes an input, and what they read an output."""
    steps = [step for step in model.steps if not any(step is each for each in removed)]
    lost = [name for step in removed for name in step.outputs]
    kept = {name for step in steps for name in step.outputs}
    wanted = model.outputs + [name for step in removed for name in step.inputs]
    inputs = model.inputs | {name: list(model.values[name].shape) for name in lost}
    outputs = [name for name in dict.fromkeys(wanted) if name in kept]
    return model.replace(steps=steps, inputs=inputs, outputs=outputs)


def smaller(model):
    count = len(model.steps)
    for size in sorted({count // 2, count // 4, 1} - {0}, reverse=True):
        for first in reversed(range(0, count, size)):
            yield without(model, model.steps[first : first + size])
    for name in model.outputs:
        yield model.replace(outputs=[each for each in model.outputs if each != name])
    if model.declared:
        yield model.replace(declared={})
    for name in model.feeds():
        if model.inputs[name] != (shape := list(model.values[name].shape)):
            yield model.replace(inputs=model.inputs | {name: shape})


def shrink(model, failure, targets):
    targets = [target for target in targets if failure.stage.split(",")[0] == target]
    if not targets:  # Every value is checked, and so must keep its step.
        model = model.replace(outputs=model.computed())
    while True:
        for candidate in filter(lambda each: each.outputs, smaller(model)):
            try:
                check(candidate, targets)
            except Discarded:
                continue
            except Failure as error:
                if error.stage == failure.stage:
                    model, failure = candidate, error
                    break
        else:
            return model, failure
