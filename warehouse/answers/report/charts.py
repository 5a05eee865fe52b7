"""The report's charts. Each is drawn near its size on screen, so that its text keeps its size."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import lets_plot as gg
from markupsafe import Markup

from cuda_triage.warehouse.answers.drawing import ACCENT, FONT, INK, MUTED, image
from cuda_triage.warehouse.answers.pages import number, percent
from cuda_triage.warehouse.answers.report.facts import ENOUGH, FACTORS, Facts
from cuda_triage.warehouse.answers.wording import clip, quarter
from cuda_triage.warehouse.published import Record
from cuda_triage.warehouse.shares import Share

NARROW, WIDE = 340, 520

_PALE, _VOLUME = "#86b7e0", "#6b7a8c"
_SERIES = (ACCENT, "#d55e00", "#009e73", "#b8569b", "#c99700")
_HOURS = {"6 min": 0.1, "1 hour": 1, "1 day": 24, "1 week": 168, "30 days": 720, "1 year": 8766}
_STEPS_A_DECADE = 20
_LEAST_HEIGHT = 70  # Lets-Plot cuts the axis off a lower chart.
_LEGEND_ROW = 24
_LABEL = {"hjust": 0, "size": 6, "color": INK, "family": FONT}
_MEANINGS = {"solved": "All solved", "accepted": "Accepted answers alone"}

Drawing = tuple[int, list[Any]]
"""A height, and the layers and scales."""


@dataclass(frozen=True)
class Chart:
    title: str
    rows: list[Record]
    """The numbers that it shows."""
    draw: Callable[[list[Record], int], Drawing]
    description: str = ""

    def image(self, width: int) -> Markup:
        height, parts = self.draw(self.rows, width)
        return image(f"{self.title}. {self.description}".strip(), width, height, *parts)


def charts_of(facts: Facts) -> dict[str, Chart]:
    """By name, those that there are enough topics to draw."""
    return {name: chart for name, chart in _charts(facts) if chart.rows}


def _charts(facts: Facts) -> Iterator[tuple[str, Chart]]:
    def picked(row: Record, *names: str) -> Record:
        return {name: row[name] for name in names}

    def spelled(rows: list[Record], label: Callable[[Record], str]) -> str:
        return "; ".join(f"{row['group']}: {label(row)}" for row in rows)

    rows = [{"group": family.title, "topics": family.now.volume.hits} for family in facts.families]
    yield "topics", Chart("Topics by error family", rows, _volumes, spelled(rows, lambda r: number(r["topics"])))

    columns: tuple[str, ...] = (
        "topics",
        "accepted",
        "solved",
        "accepted_rate",
        "solved_rate",
        "solved_rate_low",
        "solved_rate_high",
    )
    rows = [{"group": f.title} | picked(f.now.row, *columns) for f in facts.families if f.now.volume.hits >= ENOUGH]
    yield "solved", Chart("Share solved, with its 95% interval", rows, _solved, spelled(rows, _solved_label))

    columns = ("hours", "solved_share", "solved_share_low", "solved_share_high", "at_risk")
    timed = [family for family in facts.families if family.curve][: len(_SERIES)]
    rows = [{"group": family.title} | picked(row, *columns) for family in timed for row in family.curve]
    yield "speed", Chart("Share solved by then (Kaplan–Meier)", rows, _curves)

    rows = [
        {"group": family.title, "period": row["period"], "topics": share.hits, "all_topics": share.trials}
        | {"share": share.value, "share_low": share.low, "share_high": share.high}
        for family in facts.trending
        for row in family.trend
        if len(family.trend) > 1 and (share := Share(row["topics"], row["all_topics"]))
    ]
    is_yearly = any(row["is_yearly"] for family in facts.trending for row in family.trend)
    yield "trends", Chart(f"Share of all topics, by {'year' if is_yearly else 'quarter'}", rows, _trends)

    rows = [
        {"group": name} | picked(row, *columns)
        for is_gpu, name in ((True, "GPU-error topics"), (False, "All other topics"))
        for row in facts.gpu_curves
        if row["is_gpu_error"] == is_gpu
    ]
    title = "Share solved by then, with 95% intervals"
    yield "gpu-vs-other", Chart(title, rows if len(_groups(rows)) > 1 else [], partial(_curves, with_bands=True))

    rows = [{"group": FACTORS[row["factor"]]} | row for row in facts.factors]
    ratios = spelled(rows, lambda row: f"{row['rate_ratio']:.2f}, {_MEANINGS[row['solved_means']].lower()}")
    yield "factors", Chart("How much sooner questions get solved (rate ratio)", rows, _forest, ratios)


def _volumes(rows: list[Record], width: int) -> Drawing:
    topics = [row["topics"] for row in rows]
    full, step = max(topics), _round_step(max(topics))
    height, parts = _labelled_rows(rows, width, topics, list(map(number, topics)), full)
    axis = gg.scale_x_continuous(breaks=list(range(0, full + 1, step)), format=",d")
    return height, [gg.geom_bar(gg.aes(topics, _places(rows)), fill=_VOLUME, **_bar(width)), *parts, axis]


def _solved(rows: list[Record], width: int) -> Drawing:
    def column(name: str) -> list[float]:
        return [row[name] for row in rows]

    places, ends, keys = _places(rows), column("solved_rate_high"), {"Accepted": ACCENT, "Inferred": _PALE}
    height, parts = _labelled_rows(rows, width, ends, list(map(_solved_label, rows)), 1)
    return height + 2 * _LEGEND_ROW, [
        gg.geom_bar(gg.aes(column("solved_rate"), places, fill=["Inferred"] * len(rows)), **_bar(width)),
        gg.geom_bar(gg.aes(column("accepted_rate"), places, fill=["Accepted"] * len(rows)), **_bar(width)),
        gg.geom_linerange(gg.aes(y=places, xmin=column("solved_rate_low"), xmax=ends), color=INK, size=0.7),
        *parts,
        gg.scale_x_continuous(breaks=[0, 0.25, 0.5, 0.75, 1], format=".0%") + gg.scale_fill_manual(keys),
    ]


def _solved_label(row: Record) -> str:
    return percent(row["solved_rate"]) + ("*" if row["topics"] < 30 else "")


def _bar(width: int) -> Record:
    return {"stat": "identity", "orientation": "y", "size": 0, "width": 0.62 if width > NARROW else 0.28}


def _places(rows: Sequence[object]) -> list[int]:
    return [-place for place in range(len(rows))]


def _labelled_rows(rows: list[Record], width: int, ends: list[float], labels: list[str], full: float) -> Drawing:
    """A row's title stands beside its bar, or above it where the chart is narrow, and its label at the end."""
    is_wide, places = width > NARROW, _places(rows)
    titles = [clip(row["group"], 36 if is_wide else 51) for row in rows]
    return max((26 if is_wide else 36) * len(rows) + 34, _LEAST_HEIGHT), [
        gg.geom_text(gg.aes(ends, places, label=labels), nudge_x=full / 60, **_LABEL),
        gg.scale_y_continuous(breaks=places, labels=titles)
        if is_wide
        else gg.geom_text(gg.aes(y=places, label=titles), x=0, nudge_y=0.38, **_LABEL),
        gg.coord_cartesian([-full / 50, full * (1.1 + max(map(len, labels)) / 40)], [places[-1] - 0.45, 0.65]),
        gg.theme(panel_grid_major_y="blank", axis_text_y=gg.element_text(color=INK) if is_wide else "blank"),
    ]


def _round_step(count: float) -> int:
    """Left to itself, the axis would mark halves of a topic."""
    power: int = 10 ** (len(str(math.ceil(count / 5))) - 1)
    return next(size * power for size in (1, 2, 5, 10) if count <= 5 * size * power)


def _curves(rows: list[Record], width: int, with_bands: bool = False) -> Drawing:
    groups = _groups(rows)
    steps = [_staircase(curve) for curve in groups.values()]
    bands = [
        gg.geom_ribbon(gg.aes("x", ymin="low", ymax="high"), data=data, fill=colour, alpha=0.2, size=0)
        for data, colour in zip(steps * with_bands, _SERIES, strict=False)
    ]
    top = math.ceil(max(0.1, *(max(data["high" if with_bands else "y"]) for data in steps)) * 10) / 10
    marks = {label: hours for label, hours in _HOURS.items() if width > NARROW or label != "1 week"}
    height, lines = _lines(dict(zip(groups, steps, strict=True)), width, top)
    return height, [*bands, *lines, gg.scale_x_log10(breaks=marks, limits=[0.09, 10_000], expand=[0])]


def _trends(rows: list[Record], width: int) -> Drawing:
    times = {row["period"]: row["period"].year + (row["period"].month - 1) / 12 for row in rows}
    series = {
        name: {"x": [times[row["period"]] for row in trend], "y": [row["share"] for row in trend]}
        for name, trend in _groups(rows).items()
    }
    years = range(math.ceil(min(times.values())), math.floor(max(times.values())) + 1)
    marks = {quarter(period): times[period] for period in (min(times), max(times))}
    if len(years) > 1:
        marks = {str(year): year for year in years[:: math.ceil(len(years) / 6)]}
    height, lines = _lines(series, width, max(row["share"] for row in rows) or 0.01)
    return height, [*lines, gg.scale_x_continuous(breaks=marks, expand=[0.05])]


def _lines(series: dict[str, Record], width: int, top: float) -> Drawing:
    """Shares from 0 to `top`, with a legend."""
    columns = 2 if width > NARROW else 1
    names = [clip(name, 34) for name in series]
    return (280 if width > NARROW else 200) + _LEGEND_ROW * math.ceil(len(names) / columns), [
        *(
            gg.geom_path(gg.aes(data["x"], data["y"], color=[name] * len(data["x"])), size=0.9)
            for name, data in zip(names, series.values(), strict=True)
        ),
        gg.scale_color_manual(dict(zip(names, _SERIES, strict=False)), guide=gg.guide_legend(ncol=columns)),
        gg.scale_y_continuous(format="~%", expand=[0]) + gg.coord_cartesian(ylim=[-0.03 * top, 1.03 * top]),
        gg.theme(panel_grid_major_x="blank", plot_inset=[8, 18, 0, 0]),
    ]


def _forest(rows: list[Record], width: int) -> Drawing:
    """Ratios on a log scale that has 1 at its centre."""
    titles = list(_groups(rows))
    data = {name: [row[name] for row in rows] for name in ("rate_ratio", "rate_ratio_low", "rate_ratio_high")}
    data["meaning"] = [_MEANINGS[row["solved_means"]] for row in rows]
    data["y"] = [-titles.index(row["group"]) - 0.2 * (row["solved_means"] == "accepted") for row in rows]
    reach = max(1.6, *data["rate_ratio_high"], *(1 / low for low in data["rate_ratio_low"])) * 1.05
    step = 1.5 if reach < 2.2 else 2 if reach < 4.4 else 2 ** math.floor(math.log2(reach))
    marks = {f"{1 / step:.2g} (slower)": 1 / step, "1": 1, f"{step:g} (sooner)": step}
    ranges = gg.aes("rate_ratio", "y", xmin="rate_ratio_low", xmax="rate_ratio_high", color="meaning")
    return 54 * len(titles) + 34 + 2 * _LEGEND_ROW, [
        gg.geom_vline(xintercept=1, color=MUTED, size=0.5),
        gg.geom_pointrange(ranges, data=data, size=0.5, linewidth=0.9),
        gg.geom_label(
            gg.aes(y=_places(titles), label=titles),
            x=1 / reach,
            nudge_y=0.26,
            label_size=0,
            label_padding=0,
            **_LABEL,
        ),
        gg.scale_color_manual(dict(zip(_MEANINGS.values(), _SERIES, strict=False))),
        gg.scale_x_log10(breaks=marks, limits=[1 / reach, reach], expand=[0.02]),
        gg.coord_cartesian(ylim=[0.6 - len(titles), 0.45]),
        gg.theme(panel_grid_major_y="blank", axis_text_y="blank"),
    ]


def _groups(rows: list[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for row in rows:
        groups.setdefault(row["group"], []).append(row)
    return groups


def _staircase(curve: Sequence[Record]) -> Record:
    """Both corners of each step, for as many steps as the eye can tell apart."""
    start, end = _HOURS["6 min"], _HOURS["1 year"]
    shown = (row for row in curve if row["hours"] <= end)
    last_in_slot = {math.ceil(math.log10(max(row["hours"], start)) * _STEPS_A_DECADE): row for row in shown}
    corners = [(start, 0.0, 0.0, 0.0)]
    for row in last_in_slot.values():
        hours, share = max(row["hours"], start), row["solved_share"]
        low, high = (share if row[key] is None else row[key] for key in ("solved_share_low", "solved_share_high"))
        corners += [(hours, *corners[-1][1:]), (hours, share, low, high)]
    if curve[-1]["hours"] > end:
        corners.append((end, *corners[-1][1:]))
    return dict(zip(("x", "y", "low", "high"), map(list, zip(*corners, strict=True)), strict=True))
