//! Each figure against a varied key.

use itertools::Itertools;

use super::drawing::{Drawing, Picture};
use super::slices::{Slice, Slices, in_order};
use crate::plot::{self, Chart, Series};
use crate::sweep::{Axis, Costing, Quantity, Subject};

const LINES: usize = 7;
/// Keys after the first, and the figures that each of them gets.
const FURTHER_KEYS: usize = 3;
const FURTHER_FIGURES: usize = 2;

struct Line {
    name: String,
    /// Each with its place along the key.
    points: Vec<(usize, f64)>,
    quantity: Quantity,
}

impl Drawing<'_> {
    pub fn curves(&self, quantities: &[Quantity]) -> Vec<Picture> {
        let study = &self.results.study;
        let axes = self.axes();
        let further =
            axes.iter().skip(1).filter(|&&at| study.axes[at].is_numeric() && study.axes[at].key != "seed");
        let first = itertools::iproduct!(axes.first(), quantities);
        let further =
            itertools::iproduct!(further.take(FURTHER_KEYS), quantities.iter().take(FURTHER_FIGURES));
        let is_moved =
            |&(&at, quantity): &(&usize, &Quantity)| !quantity.is_cost() || self.differs_along(at, *quantity);
        first.chain(further).filter(is_moved).map(|(&at, &quantity)| self.curve(at, quantity)).collect()
    }

    /// A cost is not drawn against a key, such as the load, that leaves the circuit as it is.
    fn differs_along(&self, at: usize, quantity: Quantity) -> bool {
        let (study, figure) = (&self.results.study, |point| self.results.get(point, quantity.name));
        let mut later = (0..study.grid()).filter(|&point| study.index(point, at) != Some(0));
        study.axes[at].key == study.subject.width_key()
            || later.any(|point| figure(point) != figure(point - study.stride(at)))
    }

    fn curve(&self, at: usize, quantity: Quantity) -> Picture {
        let study = &self.results.study;
        let axis = &study.axes[at];
        let slices =
            Slices::new(study, (0..study.axes.len()).filter(|&other| other != at), LINES, self.chosen);
        let (order, is_numeric) = (in_order(axis), axis.is_numeric());
        let x = |index| axis.number(index).filter(|_| is_numeric).unwrap_or(index as f64);
        let line = |slice: &Slice| Line {
            name: slice.name.clone(),
            points: order.iter().map(|&index| (slice.origin + index * study.stride(at), x(index))).collect(),
            quantity,
        };
        let mut own = slices.all.iter().map(line).collect_vec();
        let beside = self.beside(&own);
        if own[0].name.is_empty() && !beside.is_empty() {
            own[0].name = study.name_of_core().into();
        }

        let series = |line: &Line| {
            let points = line.points.iter().map(|&(point, x)| self.point(point, x, line.quantity));
            let series = if is_numeric {
                Series::line(&line.name, points)
            } else {
                Series::scatter(&line.name, points)
            };
            if quantity.is_cost() && study.cost == Costing::Estimate { series.hollow() } else { series }
        };
        let guide = |(style, line): (usize, &Line)| match self.figures(line).all_equal_value() {
            Ok(level) => Series::level(&line.name, level).style(style),
            Err(_) => series(line).hollow().style(style),
        };
        let failed =
            own.iter().flat_map(|line| &line.points).filter(|(point, _)| !self.has_ended_well(*point));
        let failed = failed.map(|&(_, x)| x).collect_vec();
        let shown = || own.iter().chain(&beside).flat_map(|line| &line.points).map(|&(point, _)| point);
        let chart = Chart::new(quantity.label, key_scale(axis), self.scale(quantity, shown()))
            .with_all(own.iter().map(series))
            .with_all((own.len()..).zip(&beside).map(guide))
            .with_all(self.bounds(quantity, shown(), Series::level))
            .with_all((!failed.is_empty()).then(|| Series::failed("failed or did not fit", failed)));
        let is_papers = study.subject == Subject::Crossbar && axis.key == "priority_bits";
        let source = match quantity.name {
            "converged_iterations" if is_papers => "As Figure 3 of the Hopfield paper.",
            "converged" if is_papers => "As Figure 4 of the Hopfield paper.",
            _ => "",
        };
        let name = format!("{}-by-{}", quantity.name, axis.key);
        Picture::new(&name, chart.svg(), &[quantity.meaning, source, &slices.caption])
    }

    /// The rivals and yardsticks, where they are the same for all of the study's `own` lines.
    fn beside(&self, own: &[Line]) -> Vec<Line> {
        let (study, Line { points, quantity, .. }) = (&self.results.study, &own[0]);
        let is_one_problem = own.iter().map(|line| self.results.problem(line.points[0].0)).all_equal();
        if !is_one_problem || !study.subject.is_compared(*quantity) {
            return Vec::new();
        }
        let names = study.references.iter().map(|reference| &reference.name).unique();
        let references = names.map(|name| Line {
            name: name.clone(),
            points: self.results.beside(name, points),
            quantity: *quantity,
        });
        let yardsticks = study.subject.yardsticks().iter();
        let yardsticks = yardsticks.map(|&quantity| Line {
            name: quantity.label.into(),
            points: points.clone(),
            quantity,
        });
        references.chain(yardsticks).filter(|line| self.figures(line).next().is_some()).collect()
    }

    fn figures(&self, line: &Line) -> impl Iterator<Item = f64> {
        line.points.iter().filter_map(|&(point, _)| self.results.get(point, line.quantity.name))
    }
}

/// Logarithmic for values that double or more from one to the next, as rates and deadlines do.
fn key_scale(axis: &Axis) -> plot::Axis {
    let label = axis.key.replace('_', " ");
    if !axis.is_numeric() {
        return plot::Axis::categories(label, (0..axis.values.len()).map(|index| axis.text(index)));
    }
    let numbers = in_order(axis).into_iter().filter_map(|index| axis.number(index)).collect_vec();
    let (least, middle, most) = (numbers[0], numbers[(numbers.len() - 1) / 2], numbers[numbers.len() - 1]);
    match plot::Axis::new(label) {
        scale if least > 0.0 && most >= 16.0 * least && most >= 4.0 * middle => scale.log(),
        scale if numbers.iter().all(|number| number.fract() == 0.0) => scale.whole(),
        scale => scale,
    }
}
