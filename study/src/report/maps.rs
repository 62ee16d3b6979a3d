//! A figure over two varied keys.

use itertools::Itertools;

use super::drawing::{Drawing, Picture};
use super::slices::{Slice, Slices, spread};
use crate::plot::{Cell, HeatMap};
use crate::sweep::Quantity;

/// The most columns, and the most rows.
const SIDE: usize = 32;
/// The most columns that can be read at half the page's width.
const NARROW: usize = 8;
const MAPS_OF_A_FIGURE: usize = 2;

impl Drawing<'_> {
    pub fn maps(&self, quantities: &[Quantity]) -> Vec<Picture> {
        let study = &self.results.study;
        let numeric = self.axes().into_iter().filter(|&at| study.axes[at].is_numeric()).collect_vec();
        let [across, next, ..] = numeric[..] else { return Vec::new() };
        let up = numeric[1..].iter().copied().find(|&at| study.axes[at].key == "ports").unwrap_or(next);
        let others = (0..study.axes.len()).filter(|at| ![across, up].contains(at));
        let slices = Slices::new(study, others, MAPS_OF_A_FIGURE, self.chosen);
        let [columns, rows] = [across, up].map(|at| spread(&study.axes[at], SIDE, None));
        let is_thinned = study.axes[across].values.len().max(study.axes[up].values.len()) > SIDE;
        let thinned =
            if is_thinned { format!("At most {SIDE} values of each key are drawn.") } else { String::new() };

        let map = |(&quantity, (number, slice)): (&Quantity, (usize, &Slice))| {
            let point = |column: usize, row: usize| {
                slice.origin + columns[column] * study.stride(across) + rows[row] * study.stride(up)
            };
            let cell = |column, row| match self.results.get(point(column, row), quantity.name) {
                _ if !self.has_ended_well(point(column, row)) => Cell::Failed,
                figure => figure.map_or(Cell::Missing, Cell::Value),
            };
            let all =
                itertools::iproduct!(0..columns.len(), 0..rows.len()).map(|(column, row)| point(column, row));
            let label = |at: usize| study.axes[at].key.replace('_', " ");
            let ticks = |at: usize, indices: &[usize]| {
                indices.iter().map(|&index| study.axes[at].text(index)).collect()
            };
            let title = [quantity.label, &slice.name].iter().filter(|part| !part.is_empty()).join(", ");
            let is_wide = columns.len() > NARROW;
            let (columns, rows, scale) =
                (ticks(across, &columns), ticks(up, &rows), self.scale(quantity, all));
            let map = HeatMap::new(title, label(across), columns, label(up), rows, scale, cell);
            let name = format!("{}-map-{number}", quantity.name);
            Picture { is_wide, ..Picture::new(&name, map.svg(), &[&slices.caption, &thinned]) }
        };
        itertools::iproduct!(quantities, (1..).zip(&slices.all)).map(map).collect()
    }
}
