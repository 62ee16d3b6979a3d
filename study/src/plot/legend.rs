//! The key to a chart's series, in lines above it.

use itertools::Itertools;

use super::canvas::{Canvas, Pen, Place};
use super::marks::{LINE_WIDTH, MARKER_RADIUS, colour};
use super::series::{Series, Shape};

const MOST_ENTRIES: usize = 24;
const LINE_HEIGHT: f64 = 17.0;
const SAMPLE_WIDTH: f64 = 22.0;
const PEN: Pen = Pen { size: 11.5, ..Pen::LABEL.left() };

pub struct Legend<'a>(Vec<(Place, String, Option<&'a Series>)>);

impl<'a> Legend<'a> {
    pub fn new(series: &'a [Series], width: f64) -> Self {
        let named = series.iter().filter(|series| !series.name.is_empty() && !series.points.is_empty());
        let named = named.unique_by(|series| &series.name).collect_vec();
        let shown = named
            .iter()
            .take(MOST_ENTRIES)
            .map(|&series| (PEN.fit(&series.name, width - 30.0), Some(series)));
        let rest =
            (named.len() > MOST_ENTRIES).then(|| (format!("and {} more", named.len() - MOST_ENTRIES), None));
        let (mut x, mut y) = (0.0, LINE_HEIGHT / 2.0);
        let placed = shown.chain(rest).map(|(name, series)| {
            let needed = SAMPLE_WIDTH + 5.0 + PEN.width(&name);
            if x > 0.0 && x + needed > width {
                (x, y) = (0.0, y + LINE_HEIGHT);
            }
            let place = (x, y);
            x += needed + 14.0;
            (place, name, series)
        });
        Self(placed.collect())
    }

    pub fn height(&self) -> f64 {
        self.0.last().map_or(0.0, |((_, y), ..)| y + LINE_HEIGHT / 2.0 + 2.0)
    }

    pub fn draw(&self, canvas: &Canvas, (left, top): Place) {
        for ((x, y), name, series) in &self.0 {
            let (x, y) = (left + x, top + y);
            canvas.text((x + SAMPLE_WIDTH + 5.0, y), name, PEN);
            let Some(series) = series else { continue };
            let (ends, middle) = ([(x, y), (x + SAMPLE_WIDTH, y)], (x + SAMPLE_WIDTH / 2.0, y));
            let colour = colour(series);
            match series.shape {
                Shape::Line => canvas.line(ends, colour, LINE_WIDTH),
                Shape::Scatter => {}
                Shape::Front => canvas.line(ends, colour, 1.1),
                Shape::Bars { .. } => canvas.rectangle([(x + 10.0, y - 5.0), (x + 20.0, y + 5.0)], colour),
                Shape::Failed => canvas.cross(middle, 3.5, colour),
                Shape::Level | Shape::Cursor => canvas.dashes([(x + 3.0, y), (x + 20.0, y)], colour, 1.2),
            }
            if matches!(series.shape, Shape::Line | Shape::Scatter) {
                canvas.marker(middle, MARKER_RADIUS, series.style.unwrap_or_default(), series.hollow);
            }
        }
    }
}
