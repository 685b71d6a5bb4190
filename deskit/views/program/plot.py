"""A program's recorded numbers over time."""

from bisect import bisect_right
from math import nan

from markupsafe import Markup

from deskit.programs.playback import Playback
from deskit.programs.record import Series
from deskit.views.markup import tag
from deskit.views.svg.paths import Extent, Sample, path_plot

_MOST_SAMPLES = 128


def series_plot(run: Playback, labels: list[str]) -> Markup:
    if not labels:
        return tag("p", "There is no queue to plot yet.", cls="dk-quiet")
    record, now = run.record, run.steps
    stride = (now - record.first) // _MOST_SAMPLES + 1
    spans = ((first, min(first + stride - 1, now)) for first in range(record.first, now + 1, stride))
    lanes = [record.series.get(label) for label in labels]
    samples = [
        Sample(record[first].time, record[last].time, [_extent(lane, first, last) for lane in lanes])
        for first, last in spans
    ]
    return path_plot(labels, samples, "")


def _extent(series: Series | None, first: int, last: int) -> Extent:
    if series is None or not (end := bisect_right(series.steps, last)):
        return Extent(nan, nan, nan)
    values = series.values[max(0, bisect_right(series.steps, first) - 1) : end]
    return Extent(min(values), max(values), values[-1])
