//! The figures of one problem and its films.

use arbiloom_sim::crossbar::{Answer, Assignment};
use arbiloom_sim::projection::energy;
use arbiloom_spec::Problem;
use plotters::style::RGBColor;

use super::film::{Film, Kind, lit};
use super::grid::{self, Grid};
use crate::plot::palette::{BLUE, MUTED, VERMILION};
use crate::plot::{Axis, Chart, Figure, Series};
use crate::view::page::count;

const CHART_HEIGHT: u32 = 220;

pub struct Stage {
    problem: Problem,
    optimum: Answer,
    films: Vec<Film>,
}

impl Stage {
    pub fn new(problem: Problem, films: Vec<Film>) -> Self {
        let exact = Assignment::new(problem.shape.ports).solve(&problem).clone();
        // Of matchings that tie, a core's own is outlined, or it would look wrong.
        let mut answers = films.iter().map(|film| &film.answer);
        let optimum = answers
            .find(|answer| answer.weight(&problem) == exact.weight(&problem))
            .cloned()
            .unwrap_or(exact);
        Self { problem, optimum, films }
    }

    /// The iteration after which every core has answered.
    pub fn last(&self) -> u64 {
        self.films.iter().map(Film::last).max().unwrap_or(0)
    }

    pub fn can_overrun(&self) -> bool {
        self.films.iter().any(|film| film.kind == Kind::Projection && film.is_cut_short())
    }

    /// A row of grids and a row of charts after iteration `at`, each with its id in the page.
    pub fn figures(&self, at: u64) -> [Vec<(String, Figure)>; 2] {
        let (grants, cost) = (self.optimum.pairs().count(), count(self.optimum.cost(&self.problem)));
        let priorities =
            self.grid("Priorities", (format!("The optimum grants {grants}, at cost {cost}"), MUTED));
        let mut grids = vec![("priorities".into(), priorities.priorities())];
        let mut charts = vec![("levels".into(), self.levels(at))];
        for (place, film) in self.films.iter().enumerate() {
            let grants = (at >= film.last()).then_some(&film.answer);
            let grid = self.grid(film.title, self.status(film, at));
            grids.push((format!("neurons-{place}"), grid.neurons(film.greys(at), grants)));
            charts.push((format!("energy-{place}"), self.energy(film, place, at)));
        }
        [grids, charts]
    }

    pub fn picture(&self, at: u64) -> Figure {
        let rows = self.figures(at).map(|row| row.into_iter().map(|(_, figure)| figure));
        Figure::sheet("A priority matrix and its solution", rows)
    }

    fn grid<'a>(&'a self, title: &'a str, status: (String, RGBColor)) -> Grid<'a> {
        Grid { title, status, problem: &self.problem, optimum: &self.optimum }
    }

    fn status(&self, film: &Film, at: u64) -> (String, RGBColor) {
        if at < film.last() {
            return (format!("Iteration {} of {}", count(at), count(film.last())), MUTED);
        }
        let answer = &film.answer;
        let iterations = count(film.last().max(answer.iterations.into()));
        let shortfall = self.optimum.weight(&self.problem) - answer.weight(&self.problem);
        let quality = match shortfall {
            0 if answer.proved => "proved optimal".into(),
            0 => "optimal".into(),
            // An idle input costs one level more than the lowest.
            _ => format!("cost {} over the optimum", count(shortfall)),
        };
        match film.is_cut_short() {
            true => (format!("Cut off at iteration {iterations}: {quality}"), VERMILION),
            false => (format!("Done at iteration {iterations}: {quality}"), BLUE),
        }
    }

    /// The level that each input is granted, by the optimum and by each core that has answered.
    fn levels(&self, at: u64) -> Figure {
        let granted = |answer: &Answer| {
            let level = |(input, output)| Some((input as f64, f64::from(self.problem.level(input, output)?)));
            answer.pairs().filter_map(level).collect::<Vec<_>>()
        };
        let answers =
            self.films.iter().enumerate().filter(|(_, film)| at >= film.last()).map(|(place, film)| {
                let name = film.title.trim_end_matches(" network");
                // Apart, so that equal grants do not hide each other.
                let shift = (place as f64 - (self.films.len() - 1) as f64 / 2.0) * 0.36;
                Series::scatter(name, granted(&film.answer).into_iter().map(|(x, y)| (x + shift, y)))
                    .style(style(place))
            });
        let last_input = self.problem.shape.ports as f64 - 1.0;
        let inputs = Axis::new("input").whole().including(-0.4).including(last_input + 0.4);
        Chart::new("", inputs, Axis::new("granted level").whole().including(0.0))
            .with(Series::bars("Optimum", 0.7, granted(&self.optimum)).style(1))
            .with_all(answers)
            .size(grid::WIDTH as u32, CHART_HEIGHT)
            .figure()
    }

    fn energy(&self, film: &Film, place: usize, at: u64) -> Figure {
        if film.kind == Kind::Rival {
            return Figure::blank(grid::WIDTH);
        }
        let (ports, optimum) = (self.problem.shape.ports, &self.optimum);
        // The projection network has no way to leave a port idle but to light an empty crosspoint.
        let idle_inputs =
            (0..ports).filter(|&input| film.kind == Kind::Projection && optimum.grants[input].is_none());
        let idle_outputs = (0..ports).filter(|&output| !optimum.grants.contains(&Some(output as u8)));
        let best = energy(&self.problem, &lit(ports, optimum.pairs().chain(idle_inputs.zip(idle_outputs))));

        let iterations = Axis::new("iteration").whole();
        let iterations = if film.last() > 200 { iterations.log() } else { iterations };
        let curve = film.energies.iter().enumerate().map(|(iteration, &energy)| (iteration as f64, energy));
        Chart::new("", iterations, Axis::new("energy").log())
            .with(Series::level("energy of the optimum", best).style(1))
            .with_all((at < film.last()).then(|| Series::cursor("", at as f64)))
            .with(Series::line("", curve).style(style(place)))
            .size(grid::WIDTH as u32, CHART_HEIGHT)
            .figure()
    }
}

/// A core's colour and marker. Style 1 is the optimum's.
pub fn style(place: usize) -> usize {
    place * 2
}
