//! Each figure against a varied key.

use itertools::Itertools;

use super::drawing::{Drawing, Picture};
use super::slices::{Slices, in_order};
use crate::plot::{self, Chart, Series};
use crate::sweep::{Axis, Costing, Quantity, Subject};

const LINES: usize = 7;
/// Keys after the first, and the figures that each of them gets.
const FURTHER_KEYS: usize = 3;
const FURTHER_FIGURES: usize = 2;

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
        let along =
            |origin| order.iter().map(|&index| (origin + index * study.stride(at), x(index))).collect_vec();
        let line = |name: &str, points: &[(usize, f64)], quantity: Quantity| {
            let points = points.iter().map(|&(point, x)| self.point(point, x, quantity));
            let series = if is_numeric { Series::line(name, points) } else { Series::scatter(name, points) };
            if quantity.is_cost() && study.cost == Costing::Estimate { series.hollow() } else { series }
        };
        let lines = slices.all.iter().map(|slice| (slice.name.clone(), along(slice.origin))).collect_vec();
        let own = lines.iter().flat_map(|(_, points)| points).copied().collect_vec();

        // What the core stands beside is drawn only where it is the same for every line.
        let is_one_problem = slices.all.iter().map(|slice| self.results.problem(slice.origin)).all_equal();
        let (mut beside, mut shown) = (Vec::new(), own.iter().map(|&(point, _)| point).collect_vec());
        let mut add = |name: &str, points: &[(usize, f64)], quantity: Quantity| {
            let mut figures = points.iter().filter_map(|&(point, _)| self.results.get(point, quantity.name));
            shown.extend(points.iter().map(|&(point, _)| point));
            match figures.all_equal_value() {
                Ok(level) => beside.push(Series::level(name, level)),
                Err(Some(_)) => beside.push(line(name, points, quantity).hollow()),
                Err(None) => {}
            }
        };
        if is_one_problem && study.subject.is_compared(quantity) {
            for name in study.references.iter().map(|reference| &reference.name).unique() {
                add(name, &self.results.beside(name, &lines[0].1), quantity);
            }
            study
                .subject
                .yardsticks()
                .iter()
                .for_each(|&yardstick| add(yardstick.label, &lines[0].1, yardstick));
        }

        let core = study.name_of_core();
        let name =
            |name: &str| if name.is_empty() && !beside.is_empty() { core.into() } else { name.to_owned() };
        let failed =
            own.iter().filter(|(point, _)| !self.has_ended_well(*point)).map(|&(_, x)| x).collect_vec();
        let chart = Chart::new(quantity.label, key_scale(axis), self.scale(quantity, shown.into_iter()))
            .with_all(lines.iter().map(|(slice, points)| line(&name(slice), points, quantity)))
            .with_all(beside)
            .with_all(self.bounds(quantity, Series::level))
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
        scale if least > 0.0 && most >= 32.0 * least && most >= 5.0 * middle => scale.log(),
        scale if numbers.iter().all(|number| number.fract() == 0.0) => scale.whole(),
        scale => scale,
    }
}
