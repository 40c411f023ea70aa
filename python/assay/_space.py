"""The configurations of a variant that can be tuned."""

import inspect
import itertools
import json
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._errors import InputError, summary_of

Config = dict[str, Any]
Choices = Mapping[str, Iterable[Any]] | Sequence[Any]
"""Each parameter's values, or a list of triton.Config or of dicts."""

# The engine has the limit. This only keeps an endless range from being read to its end.
_MOST_VALUES_READ = 100_000
_MOST_TRIED_FOR_A_DEFAULT = 10_000


def _token(value: Any) -> Any:
    """How a record names the value."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return value
    return str(getattr(value, "__name__", value))


def _keywords_of(function: Callable[..., Any]) -> set[str] | None:
    """None if it takes any."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return {parameter.name for parameter in parameters}


def _as_dict(config: Any) -> Config:
    if isinstance(config, Mapping):
        return dict(config)
    if not hasattr(config, "all_kwargs"):
        raise InputError(
            f"a space takes a dict of lists, or a list of triton.Config, and not {config!r}"
        )
    if config.pre_hook is not None:
        raise InputError("a triton.Config has a pre_hook; do that work in the variant itself")
    return dict(config.all_kwargs())


class Space:
    def __init__(
        self, choices: Choices, where: Callable[..., object] | None, function: Callable[..., Any]
    ) -> None:
        self._where = where
        self._where_keywords = _keywords_of(where) if where else None
        self.listed: list[Config] | None = None
        if isinstance(choices, Mapping):
            self._values = {str(name): self._read(name, values) for name, values in choices.items()}
        elif isinstance(choices, Sequence) and not isinstance(choices, str):
            self._values = self._read_list([_as_dict(config) for config in choices], function)
        else:
            raise InputError("a space takes a dict of lists, or a list of triton.Config")
        if not self._values:
            raise InputError("the space is empty; give it a parameter, as in {'BLOCK': [64, 128]}")
        self._by_token = {
            name: {json.dumps(_token(value)): value for value in values}
            for name, values in self._values.items()
        }

    @staticmethod
    def _read(name: str, values: object) -> list[Any]:
        if isinstance(values, str) or not isinstance(values, Iterable):
            return [values]
        read = list(itertools.islice(values, _MOST_VALUES_READ))
        if not read:
            raise InputError(f"the parameter '{name}' has no values, so the space is empty")
        return read

    def _read_list(
        self, configs: list[Config], function: Callable[..., Any]
    ) -> dict[str, list[Any]]:
        names = dict.fromkeys(name for config in configs for name in config)
        values = {
            name: list({json.dumps(_token(c.get(name))): c.get(name) for c in configs}.values())
            for name in names
        }
        # A triton.Config also holds launch options that its author never set.
        taken = _keywords_of(function)
        values = {
            name: own
            for name, own in values.items()
            if taken is None or name in taken or len(own) > 1
        }
        self.listed = [{name: config.get(name) for name in values} for config in configs]
        return values

    def describe(self) -> dict[str, object]:
        parameters = [
            {"name": name, "values": [_token(value) for value in values]}
            for name, values in self._values.items()
        ]
        listed = self.listed and [
            {name: _token(value) for name, value in config.items()} for config in self.listed
        ]
        return {"has_space": True, "parameters": parameters, "listed": listed}

    def config_of(self, tokens: Mapping[str, Any]) -> Config:
        """The caller's own values. A listed configuration has only the keys that it was given."""
        config = {name: self._by_token[name][json.dumps(token)] for name, token in tokens.items()}
        return self._without_absent(config)

    def _without_absent(self, config: Config) -> Config:
        return {
            name: value for name, value in config.items() if not self.listed or value is not None
        }

    def allows(self, config: Config, sizes: Mapping[str, int]) -> bool:
        """The constraint takes any of the parameters and the dims, by name."""
        if self._where is None:
            return True
        keywords = self._where_keywords
        known = config if keywords is None else {**sizes, **config}
        try:
            return bool(
                self._where(**{n: v for n, v in known.items() if keywords is None or n in keywords})
            )
        except Exception as error:
            raise InputError(f"it raised {summary_of(error)}") from error

    def first(self, sizes: Mapping[str, int]) -> Config:
        combinations = itertools.product(*self._values.values())
        configs = self.listed or (dict(zip(self._values, c, strict=True)) for c in combinations)
        for config in itertools.islice(configs, _MOST_TRIED_FOR_A_DEFAULT):
            if self.allows(self._without_absent(config), sizes):
                return self._without_absent(config)
        raise InputError("the constraint allows none of the first configurations; give a reference")
