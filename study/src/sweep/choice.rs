//! From results to a decision.

use std::cmp::Ordering;
use std::collections::HashMap;

use arbiloom_spec::{Result, file};
use itertools::Itertools;

use super::folder::RECOMMENDED;
use super::{Costing, Folder, Requirement, Results, Status, references};

#[derive(serde::Serialize)]
pub struct Choice {
    /// The cheapest point that meets every requirement, or else the nearest miss. `None` if no point ended well.
    pub point: Option<usize>,
    pub is_met: bool,
    pub headline: String,
    /// A sentence each.
    pub evidence: Vec<String>,
}

impl Results {
    /// `None` if nothing is required.
    pub fn choose(&self, requirements: &[Requirement]) -> Option<Choice> {
        if requirements.is_empty() {
            return None;
        }
        let miss = |point| requirements.iter().map(|it| it.miss(self.get(point, &it.name))).sum::<f64>();
        let nearest = self.usable().min_by(|&a, &b| miss(a).total_cmp(&miss(b)).then(self.by_cost(a, b)));
        let Some(point) = nearest else {
            let headline = "No design meets the requirements, since no point ended well".into();
            return Some(Choice { point: None, is_met: false, headline, evidence: Vec::new() });
        };
        let (is_met, name) = (miss(point) == 0.0, self.study.name(point));
        let mut evidence = if is_met { Vec::new() } else { self.obstacles(requirements) };
        if !is_met {
            evidence.push(format!("The nearest miss is {name}."));
        }
        evidence.extend(requirements.iter().map(|requirement| self.standing(point, requirement)));
        evidence.push(match (self.text(point, "luts"), self.text(point, "ffs"), &self.study.device) {
            (Some(luts), Some(ffs), Some(device)) => {
                let method = if self.rows[point].cost == Costing::Estimate { ", as an estimate" } else { "" };
                format!("It takes {luts} LUTs and {ffs} flip-flops on {device}{method}.")
            }
            _ => "Nothing was synthesised, so the fewest bits count as the cheapest.".into(),
        });
        let rivals = self.with_status(Status::Ok).filter(|&rival| {
            self.stands_beside(rival, point) && self.get(rival, "luts").is_some() && miss(rival) == 0.0
        });
        let rival = rivals.min_by(|&a, &b| self.by_cost(a, b));
        evidence.extend(rival.filter(|&rival| !is_met || self.by_cost(rival, point).is_lt()).map(|rival| {
            let luts = self.text(rival, "luts").unwrap_or_default();
            format!("A simpler core meets the requirements in {luts} LUTs: {}.", self.study.name(rival))
        }));
        let headline =
            if is_met { format!("Recommended: {name}") } else { "No design meets the requirements".into() };
        Some(Choice { point: Some(point), is_met, headline, evidence })
    }

    /// The points that no other beats on both cost and quality, among those that face the same problem.
    pub fn front(&self) -> Vec<usize> {
        let quality = |point| self.get(point, self.study.subject.quality().name).unwrap_or(f64::INFINITY);
        let mut best = HashMap::new();
        let cheapest_first =
            self.usable().sorted_by(|&a, &b| self.by_cost(a, b).then(quality(a).total_cmp(&quality(b))));
        let improves = |&point: &usize| {
            let so_far = best.entry(self.problem(point)).or_insert(f64::NAN);
            let improves = so_far.is_nan() || quality(point) < *so_far;
            *so_far = so_far.min(quality(point));
            improves
        };
        cheapest_first.filter(improves).collect()
    }

    /// A point's place along the axes that shape the problem, and not the core.
    pub fn problem(&self, point: usize) -> Vec<Option<usize>> {
        self.problem_axes().map(|axis| self.study.index(point, axis)).collect()
    }

    pub fn problem_axes(&self) -> impl Iterator<Item = usize> {
        self.study.axes.iter().positions(|axis| references::shapes_problem(self.study.subject, &axis.key))
    }

    /// For each of `points`, the reference called `name` that faces the same problem.
    pub fn beside<T: Copy>(&self, name: &str, points: &[(usize, T)]) -> Vec<(usize, T)> {
        let named = (self.study.grid()..).zip(&self.study.references).filter(|(_, it)| it.name == name);
        let by_problem: HashMap<_, _> = named.map(|(point, _)| (self.problem(point), point)).collect();
        points
            .iter()
            .filter_map(|&(point, tag)| Some((*by_problem.get(&self.problem(point))?, tag)))
            .collect()
    }

    fn stands_beside(&self, reference: usize, point: usize) -> bool {
        self.study.reference(reference).is_some() && self.problem(reference) == self.problem(point)
    }

    /// The study's own points that ended well. A yardstick among them cannot be built.
    fn usable(&self) -> impl Iterator<Item = usize> {
        let (grid, fabric) = (self.study.grid(), self.study.axis("fabric"));
        let is_core = move |&point: &usize| {
            let name = fabric.and_then(|at| Some(self.study.axes[at].text(self.study.index(point, at)?)));
            name.is_none_or(|name| name.eq_ignore_ascii_case("core"))
        };
        self.with_status(Status::Ok).take_while(move |&point| point < grid).filter(is_core)
    }

    fn by_cost(&self, a: usize, b: usize) -> Ordering {
        let measures = ["luts", "brams", "dsps", "ffs", self.study.subject.width_key(), "ports"];
        let compare = |name| self.get(a, name).unwrap_or(0.0).total_cmp(&self.get(b, name).unwrap_or(0.0));
        measures.into_iter().map(compare).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn obstacles(&self, requirements: &[Requirement]) -> Vec<String> {
        let unreachable = requirements.iter().filter_map(|requirement| {
            let miss = |point| requirement.miss(self.get(point, &requirement.name));
            let best = self
                .usable()
                .min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
                .filter(|&best| miss(best) > 0.0)?;
            Some(match self.text(best, &requirement.name) {
                Some(figure) => format!(
                    "{requirement} cannot be met: the best is {figure}, at {}.",
                    self.study.name(best)
                ),
                None => format!("{requirement} cannot be met: no point has that figure."),
            })
        });
        let together =
            || vec![format!("{} can each be met, but not together.", requirements.iter().join(" and "))];
        Some(unreachable.collect_vec()).filter(|lines| !lines.is_empty()).unwrap_or_else(together)
    }

    fn standing(&self, point: usize, requirement: &Requirement) -> String {
        let name = &requirement.name;
        let is_met = requirement.miss(self.get(point, name)) == 0.0;
        let figure = self.text(point, name).unwrap_or("no figure".into());
        let is_open = |(low, high)| requirement.is_met_by(low) != requirement.is_met_by(high);
        let advice = if self.interval(point, name).is_some_and(is_open) {
            "; more trials would settle it"
        } else {
            ""
        };
        let interval = self
            .interval_text(point, name)
            .map_or(String::new(), |ends| format!(" (95% interval {ends}{advice})"));
        format!("{requirement} is {}, at {figure}{interval}.", if is_met { "met" } else { "missed" })
    }
}

impl Choice {
    pub fn recommended(&self) -> Option<usize> {
        self.point.filter(|_| self.is_met)
    }

    /// Writes the recommended design's file. One that earlier requirements left is removed.
    pub fn write(&self, folder: &Folder) -> Result<()> {
        let path = folder.path.join(RECOMMENDED);
        match self.recommended() {
            Some(point) => file::write(&path, folder.record(point)?.design),
            None if path.exists() => Ok(fs_err::remove_file(path)?),
            None => Ok(()),
        }
    }
}
