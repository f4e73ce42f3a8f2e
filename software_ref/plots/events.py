"""Plot a detector's hits against its false alarms."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from software_ref.detector.event_scores import EventScores, OperatingPoint
from software_ref.plots.images import new_figure, plot_style

_BLUE, _ORANGE = "#2f7fe0", "#e0620d"
_APART = 0.09  # of the plot's size, between two thresholds that are named


@plot_style()
def plot_hits(events: EventScores, width: float = 6.5, height: float = 4.2) -> Figure:
    """The hit rate at each threshold, against false alarms if any were measured.

    The model's own threshold is marked. Sizes are in inches.
    """
    figure = new_figure(width, height)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="grey", alpha=0.25)
    axes.set(ylabel=f"hit rate, of {events.count:,}", ylim=(-0.02, 1.04))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    own, hit_rate = events.threshold, events.hit_rate or 0
    if (interval := events.false_alarms_per_hour_interval) is None:
        hit_rates = [point.hit_rate or 0 for point in events.curve]
        axes.plot(hit_rates, ".-", color=_BLUE)
        axes.plot(own, hit_rate, "o", color=_ORANGE, label=f"the model's threshold, {own}")
        axes.set(xlabel="threshold (false alarms were not measured)")
    else:
        points, rate = useful_points(events), events.false_alarms_per_hour or 0
        rates = [point.false_alarms_per_hour or 0 for point in points]
        hit_rates = [point.hit_rate or 0 for point in points]
        axes.plot(rates, hit_rates, ".-", color=_BLUE, label="other thresholds")
        spread = [[rate - interval[0]], [interval[1] - rate]]
        label = f"the model's, {own}, with its 95% interval"
        axes.errorbar(rate, hit_rate, xerr=spread, fmt="o", color=_ORANGE, capsize=3, label=label)
        axes.set_xscale("symlog", linthresh=1, linscale=0.4, subs=range(2, 10))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.set_xlim(-0.2, 1.6 * max(*rates, interval[1], 10))
        axes.set_xlabel(f"false alarms an hour, in {60 * events.hours:,.1f} minutes")
        _name_thresholds(axes, points)
    axes.legend(loc="lower right" if hit_rate > 0.3 else "upper left", frameon=False, fontsize=9)
    return figure


def useful_points(events: EventScores) -> list[OperatingPoint]:
    """The curve from the threshold with the most hits up, and the model's own in any case.

    Lower down, the trigger is seldom at rest, and hits and false alarms both fall away.
    """
    best = max(events.curve, key=lambda point: (point.hit_rate or 0, point.threshold))
    return events.curve[max(min(best.threshold, events.threshold) - 4, 0) :]


def _name_thresholds(axes: Axes, points: list[OperatingPoint]) -> None:
    named: list[complex] = []
    for point in points:
        place = point.false_alarms_per_hour or 0, point.hit_rate or 0
        shown = complex(*(axes.transScale + axes.transLimits).transform(place))
        if all(abs(shown - other) > _APART for other in named):
            named.append(shown)
            axes.annotate(str(point.threshold), place, (4, -11), textcoords="offset points", size=8)
