"""Evaluates arithmetic on decimals and dates, and nothing else."""

import ast
import datetime
import decimal
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

LONGEST = 2000
CONTEXT = decimal.Context(prec=34, Emax=60, Emin=-60, rounding=decimal.ROUND_HALF_UP)
SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "\n": " "})
OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, places=0: value.quantize(Decimal(1).scaleb(-places)),
}
USAGE = (
    "Use plain numbers without separators, units or %, with + - * / ** ( ), abs, min, max and "
    "round. date('2026-03-01') plus or minus days gives a date, and two dates subtract to days."
)


class CalculationError(Exception):
    """An expression could not be evaluated. The message tells the model why."""


def calculate(expression: str) -> str:
    """Evaluate an expression in decimal arithmetic, and return the result as text."""
    result = evaluate(expression)
    # A number that only passes through would count as calculated.
    unquoted = re.sub(r"'.*?'|\".*?\"", "0", expression.translate(SIGNS))
    if not re.search(r"[\w)] *[-+*/%,]", unquoted):
        raise CalculationError("There is nothing to calculate.")
    if isinstance(result, datetime.date):
        return f"{result:%Y-%m-%d (%A)}"
    digits = max(12, result.adjusted() + 5)
    return f"{decimal.Context(prec=digits).normalize(result):f}"


def evaluate(expression: str) -> Decimal | datetime.date:
    """Return the value of an expression. Raises CalculationError if it has none."""
    text = expression.translate(SIGNS).strip()
    if len(text) > LONGEST:
        raise CalculationError(f"The expression is longer than {LONGEST} characters.")
    try:
        with decimal.localcontext(CONTEXT):
            result = _evaluate(ast.parse(text, mode="eval").body, text.encode())
            if isinstance(result, datetime.date):
                return result
            if not result.is_finite():
                raise OverflowError
            return CONTEXT.plus(result)
    except ZeroDivisionError:
        raise CalculationError("Division by zero.") from None
    except ArithmeticError:
        raise CalculationError("The result is undefined or too large.") from None
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        raise CalculationError(USAGE) from None


def _evaluate(node: ast.expr, source: bytes) -> Any:
    match node:
        case ast.Constant(value=int() | float()):
            return Decimal(source[node.col_offset : node.end_col_offset].decode())
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            value = _evaluate(node.operand, source)
            return -value if isinstance(node.op, ast.USub) else +value
        case ast.BinOp() if type(node.op) in OPERATORS:
            left, right = _evaluate(node.left, source), _evaluate(node.right, source)
            if isinstance(left, datetime.date) and isinstance(right, Decimal):
                right = datetime.timedelta(days=float(right))
            result = OPERATORS[type(node.op)](left, right)
            return Decimal(result.days) if isinstance(result, datetime.timedelta) else result
        case ast.Call(func=ast.Name(id="date"), args=[ast.Constant(value=str(day))], keywords=[]):
            return datetime.date.fromisoformat(day)
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name](*(_evaluate(argument, source) for argument in node.args))
    raise CalculationError(USAGE)
