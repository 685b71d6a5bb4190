"""The future event list.

The earliest events are `near`: a short sorted stack with the next on top, over a sentinel whose time is inf.
Taking from it costs nothing, and nor does adding an event with no delay. The others are `far`, in a heap.
Every near event comes before every far one, the first of which is due at `horizon`.
"""

from math import inf

from deskit.language.native.compiler.primitives import Reals, apart, distance, exact, give_up, move, rare
from deskit.language.native.runtime.run import Entry, allocate, release, run, spend

MOST_NEAR = 48


def start_step(entry: Entry) -> None:
    run.steps += 1
    run.next = entry - run.entry_words


def move_clock(time: float) -> None:
    run.clock, run.instant = time, run.steps + 1


def after(delay: float) -> float:
    time = run.clock + delay
    if not (delay >= 0 and time < inf):
        give_up()
    return time


def at(time: float) -> float:
    if not run.clock <= time < inf:
        give_up()
    return exact(time)


def schedule(event: int, time: float, priority: float, *arguments: float) -> None:
    rank = exact(priority)
    if rank != rank:
        give_up()
    run.tiebreak += run.direction
    is_near = time < run.horizon and run.next < run.last_near
    entry = _place_near(time, rank) if is_near else run.new
    entry.time, entry.priority, entry.tiebreak, entry.event = time, rank, run.tiebreak, event
    entry.origin = 2 * run.steps + isinstance(priority, float)
    for position, argument in enumerate(arguments):
        entry[Entry.WORDS + position] = argument
    if not is_near:
        _add_new()


def _place_near(time: float, priority: float) -> Entry:
    """Make a gap for the newest event of all, so the tie rule needs no tiebreaks."""
    other = run.next
    run.next = other + run.entry_words
    while other.time <= time:
        if other.time == time and (
            other.priority > priority if run.direction > 0 else other.priority >= priority
        ):
            break
        _copy(other + run.entry_words, other)
        other -= run.entry_words
    return other + run.entry_words


def _copy(to: Entry, entry: Entry) -> None:
    move(to, entry, run.entry_words)


def _is_before(one: Entry, other: Entry) -> bool:
    if one.time != other.time:
        return one.time < other.time
    return one.priority < other.priority if one.priority != other.priority else one.tiebreak < other.tiebreak


def _far(position: int) -> Entry:
    return run.far + position * run.entry_words


@apart
def _add_new() -> None:
    new = run.new
    if run.next == run.last_near:
        while run.next > run.near:
            _push_far(run.next)
            run.next -= run.entry_words
    if run.far_size and _is_before(run.far, new):
        _push_far(new)
    else:
        _copy(_place_near(new.time, new.priority), new)


@apart
def _push_far(entry: Entry) -> None:
    if run.far_size == run.far_room:
        _grow()
    run.far_size += 1
    _settle(run.far_size - 1, entry)


@rare
def _grow() -> None:
    # The near events are not counted one by one, so room for them all is kept clear of the limit.
    most = run.most_pending - MOST_NEAR - 1
    if run.far_size >= most:
        give_up()
    run.far_room = 2 * run.far_size + 64 if 2 * run.far_size + 64 < most else most
    larger = Entry(allocate(run.far_room * run.entry_words))
    move(larger, run.far, run.far_size * run.entry_words)
    release(run.far)
    run.far = larger


def _settle(hole: int, entry: Entry) -> None:
    """Put the entry in the heap's hole, or as far above it as it belongs."""
    while hole > 0 and _is_before(entry, _far((hole - 1) >> 1)):
        _copy(_far(hole), _far((hole - 1) >> 1))
        hole = (hole - 1) >> 1
    _copy(_far(hole), entry)
    run.horizon = run.far.time


@apart
def _remove_far(hole: int) -> None:
    """As in Python's heapq, the hole sinks to the bottom, and the last entry rises from there."""
    run.far_size = size = run.far_size - 1
    child = 2 * hole + 1
    while child < size:
        child += child + 1 < size and _is_before(_far(child + 1), _far(child))
        _copy(_far(hole), _far(child))
        hole, child = child, 2 * child + 1
    if hole < size:
        _settle(hole, _far(size))
    if not size:
        run.horizon = inf


@apart
def bring_near() -> bool:
    """If no event is near, bring the first far one, or all of a short heap. Say whether any came."""
    if run.next > run.near or not run.far_size:
        return False
    count = run.far_size if run.far_size <= MOST_NEAR // 2 else 1
    run.next = run.near + count * run.entry_words
    for position in range(count):
        _copy(run.next - position * run.entry_words, run.far)
        _remove_far(0)
    return True


def comparable(argument: float) -> float:
    """Python can match nan with the very same nan, which a copy of its bits cannot tell."""
    if argument != argument:
        give_up()
    return argument


def _matches(entry: Entry, event: int, *arguments: float) -> bool:
    if entry.event != event:
        return False
    for position, argument in enumerate(arguments):
        if (Reals(entry) if isinstance(argument, float) else entry)[Entry.WORDS + position] != argument:
            return False
    return True


@apart
def cancel(event: int, every: bool, *arguments: float) -> None:
    entry = run.next
    while entry > run.near:
        if _matches(entry, event, *arguments):
            move(entry, entry + run.entry_words, distance(entry, run.next))
            run.next -= run.entry_words
            if not every:
                return
        entry -= run.entry_words
    if run.far_size:
        spend(run.far_size)
        run.searched += run.far_size
        if every:
            _cancel_every_far(event, *arguments)
        else:
            _cancel_first_far(event, *arguments)


def _cancel_first_far(event: int, *arguments: float) -> None:
    first = -1
    for position in range(run.far_size):
        if _matches(_far(position), event, *arguments):
            if first < 0 or _is_before(_far(position), _far(first)):
                first = position
    if first >= 0:
        _remove_far(first)


def _cancel_every_far(event: int, *arguments: float) -> None:
    """The heap is built again in place, from the entries that stay."""
    size = run.far_size
    run.far_size, run.horizon = 0, inf
    for position in range(size):
        if not _matches(_far(position), event, *arguments):
            _copy(run.new, _far(position))
            _push_far(run.new)
