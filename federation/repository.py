"""A running repository: a store, its roles on a channel for partners, and a desk for its own venue."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

from federation import limits
from federation.channel import Agent
from federation.client import DESK_CHANNEL
from federation.desk import Desk, Scheme
from federation.errors import InvalidError, StoreError
from federation.geographical import Geographical
from federation.mediator import mediate
from federation.model_updates import ModelUpdater
from federation.network import AUTHORITY_FILE, Network, free_address
from federation.partner_calls import PartnerCalls
from federation.ratings_cache import RatingsCache
from federation.roster import Roster
from federation.store import Store
from federation.topical import Topical


@dataclass(frozen=True)
class RepositorySettings:
    name: str
    network: Network = field(default_factory=Network)
    desk: Network | None = None
    """Where the venue's own devices connect. By default a free port on loopback, noted in the store."""
    channel: str = "ratings"
    mediate: tuple[str, ...] = ()
    """Other channels, to and from which this repository carries requests."""
    schemes: tuple[str, ...] = (limits.DEFAULT_SCHEME,)
    """The schemes that it starts and answers. All but the default send something about single users."""
    floor: int = limits.FLOOR
    patience_s: float = 30.0
    """How long a fit waits for a partner in each round."""
    grace_s: float = 1.5
    """How long the first fit waits for known partners."""

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.schemes) - set(limits.SCHEMES)):
            raise InvalidError(f"there is no scheme '{unknown[0]}'. Choose from {', '.join(limits.SCHEMES)}.")
        if self.desk and not self.desk.listen:
            raise InvalidError("a desk needs an address to listen on")
        if self.desk and self.desk.certificates and self.network.certificates:
            folders = self.desk.certificates, self.network.certificates
            if len({(folder / AUTHORITY_FILE).read_bytes() for folder in folders}) == 1:
                raise InvalidError(
                    "the desk needs certificates from an authority of its own. With the federation's, "
                    "partners could read and delete your users' ratings."
                )


class Repository:
    """Serves from its construction until `close`."""

    def __init__(self, store: Store, settings: RepositorySettings) -> None:
        with ExitStack() as stack:
            stack.enter_context(store.serving_lock())
            store.set_floor(settings.floor)
            # The stack closes in reverse order. The model's thread must be waited for last, after closing
            # the agent has ended its requests, so its place in the stack is taken first.
            last = stack.enter_context(ExitStack())
            agent = stack.enter_context(Agent(settings.name, settings.network))
            channel = agent.tune(settings.channel)
            for other in settings.mediate:
                mediate(channel, agent.tune(other))

            updater = None
            if limits.DEFAULT_SCHEME in settings.schemes:
                updater = ModelUpdater(channel, store, settings.patience_s)
                last.callback(updater.join)
            schemes: dict[str, Scheme] = {}
            cache = RatingsCache(store, "revision", store.read)
            for kind, names in (
                (Geographical, limits.GEOGRAPHICAL_SCHEMES),
                (Topical, limits.TOPICAL_SCHEMES),
            ):
                if allowed := set(names) & set(settings.schemes):
                    schemes |= dict.fromkeys(allowed, kind(channel, store, cache, allowed))
            state = updater.state if updater else lambda: {"model": {}, "fitting": False}
            roster = Roster(channel, store, state, settings.network.connect)

            desk_network = settings.desk or Network(listen=(free_address(),))
            self.desk_address = desk_network.listen[0]
            desk_agent = stack.enter_context(Agent(agent.instance, desk_network))
            Desk(
                desk_agent.tune(DESK_CHANNEL), store, partial(PartnerCalls, channel, roster), updater, schemes
            )
            store.save_settings(desk=self.desk_address, desk_agent=desk_agent.name)
            stack.callback(_clear_desk, store)
            if updater:
                updater.start(roster, settings.grace_s)
                stack.callback(updater.stop)
            self._stack = stack.pop_all()

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()


def _clear_desk(store: Store) -> None:
    with suppress(StoreError):
        store.save_settings(desk=None, desk_agent=None)
