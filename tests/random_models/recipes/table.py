"""A recipe takes a Builder and an operator's name, and adds a valid use of that operator."""

RECIPES = {}
WEIGHTS = {}


def recipe(operators, weight=1):
    def register(function):
        for op in operators.split():
            RECIPES[op], WEIGHTS[op] = function, weight
        return function

    return register
