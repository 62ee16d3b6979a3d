//! From results to a decision.

use std::cmp::Ordering;
use std::collections::HashMap;

use itertools::Itertools;

use super::catalogue::{BRAMS, DSPS, FFS, LUTS, is_cost};
use super::{Requirement, Results, Status};
use crate::plot::pareto_front;

#[derive(serde::Serialize)]
pub struct Choice {
    /// The cheapest point that meets every requirement, or else the nearest miss. `None` if no point can be used.
    pub point: Option<usize>,
    pub is_met: bool,
    pub headline: String,
    /// A sentence each.
    pub evidence: Vec<String>,
    /// The name of the recommended design's file, once it is written.
    pub file: Option<String>,
}

impl Choice {
    pub fn recommended(&self) -> Option<usize> {
        self.point.filter(|_| self.is_met)
    }
}

impl Results {
    /// `None` if nothing is required.
    pub fn choose(&self, requirements: &[Requirement]) -> Option<Choice> {
        if requirements.is_empty() {
            return None;
        }
        let misses = self.usable().map(|point| (point, self.miss(point, requirements)));
        let nearest = misses.min_by(|a, b| a.1.total_cmp(&b.1).then_with(|| self.by_cost(a.0, b.0)));
        let unmet = |headline: String, evidence| Choice {
            point: None,
            is_met: false,
            headline,
            evidence,
            file: None,
        };
        let Some((point, miss)) = nearest else {
            return Some(unmet("No design meets the requirements".into(), self.left_out().collect()));
        };
        let is_met = miss == 0.0;
        // Where a part is left out, its keys are beside the point.
        let has_every_part = self.parts(point) == self.study.axes.len();
        if let Some((key, why)) = self.unseen_key(requirements).filter(|_| is_met && has_every_part) {
            return Some(unmet(
                format!("No design is recommended: these trials cannot choose {key}"),
                vec![why],
            ));
        }
        let headline = match is_met {
            true => format!("Recommended: {}", self.study.name(point)),
            false => "No design meets the requirements".into(),
        };
        Some(Choice {
            point: Some(point),
            is_met,
            headline,
            evidence: self.evidence(point, requirements),
            file: None,
        })
    }

    /// How far a point is from being shown to meet every requirement: 0 if it is.
    pub(super) fn miss(&self, point: usize, requirements: &[Requirement]) -> f64 {
        let miss = |requirement: &Requirement| {
            let (name, miss) = (&requirement.name, |figure| requirement.miss(Some(figure)));
            let Some(figure) = self.settled(point, name) else { return 1.0 };
            let quantity =
                self.study.quantity(name).filter(|_| !name.ends_with("_low") && !name.ends_with("_high"));
            // No sample shows that something never happens, so this can only ask that no trial saw it.
            let counts_cases =
                quantity.is_some_and(|it| it.scale.is_share()) && [0.0, 1.0].contains(&requirement.bound);
            match self.interval(point, name) {
                _ if counts_cases => miss(figure),
                Some((low, high)) => miss(low).max(miss(high)),
                None if quantity.is_some_and(|it| it.is_sampled) => miss(figure).max(f64::MIN_POSITIVE),
                None => miss(figure),
            }
        };
        requirements.iter().map(miss).sum()
    }

    /// A varied key whose least value would win only because the trials cannot see what it does, and why.
    fn unseen_key(&self, requirements: &[Requirement]) -> Option<(&str, String)> {
        let study = &self.study;
        let required = requirements.iter().map(|it| it.name.as_str());
        let required =
            required.filter(|&name| study.quantity(name).is_some() && !is_cost(name)).collect_vec();
        let quality = self.quality().filter(|_| !required.is_empty())?;
        let is_quality = |name: &&str| study.quantity(name) == Some(quality);
        let why = |at: usize, key: &str| {
            if study.subject.draws_matrices && study.is_main_width(key) {
                let (draw, quality) = (&study.draw, quality.name);
                let is_quantised = ["real", "given"].contains(&draw.as_str());
                let telling =
                    required.iter().copied().filter(|name| is_quantised || !is_quality(name)).collect_vec();
                // On a user's matrices a width that loses nothing is enough, however narrow.
                let is_seen =
                    draw == "given" && required.iter().any(is_quality) || self.changes_along(at, &telling);
                return (!is_seen).then(|| match is_quantised {
                    false => format!("--draw {draw} makes its levels at each width, so nothing is lost in quantising. Bound {quality}, with --draw real or --input."),
                    true if required.iter().any(is_quality) => format!("{key} does not change {quality}, since this core ignores priorities."),
                    true => format!("{key} does not change {}. Bound {quality}, which counts what quantising loses.", required.join(" or ")),
                });
            }
            // A limit that is never reached changes nothing, and is enough.
            let measures = study.subject.measures.iter().map(|it| it.name).collect_vec();
            (!study.subject.limits.contains(&key) && !self.changes_along(at, &measures)).then(|| {
                format!("{key} changes no measured figure here. Bound it with --require, or do not vary it.")
            })
        };
        let open = study.axes.iter().enumerate().filter(|&(at, axis)| {
            axis.is_numeric()
                && !study.shapes_problem(at)
                && requirements.iter().all(|it| it.name != axis.key)
        });
        let mut compared = open.filter(|&(at, _)| self.neighbours(at).next().is_some());
        compared.find_map(|(at, axis)| Some((axis.key.as_str(), why(at, &axis.key)?)))
    }

    fn changes_along(&self, axis: usize, columns: &[&str]) -> bool {
        self.neighbours(axis).any(|[a, b]| columns.iter().any(|name| self.get(a, name) != self.get(b, name)))
    }

    /// The pairs of measured points that are one step apart along an axis.
    fn neighbours(&self, axis: usize) -> impl Iterator<Item = [usize; 2]> {
        let later = (0..self.study.grid()).filter(move |&point| self.study.index(point, axis) != Some(0));
        let has_run = |point: &usize| !matches!(self.rows[*point].status, Status::Invalid | Status::Missing);
        later
            .map(move |point| [point - self.study.stride(axis), point])
            .filter(move |pair| pair.iter().all(has_run))
    }

    /// The points that no other beats on both cost and quality, among those that face the same problem.
    pub fn front(&self) -> Vec<usize> {
        let quality = self.quality();
        let quality =
            |point| quality.and_then(|it| self.get(point, it.name)).map_or(f64::MAX, |it| it.min(f64::MAX));
        let rivals =
            self.usable().sorted_by(|&a, &b| self.by_cost(a, b)).into_group_map_by(|&it| self.problem(it));
        let front = |points: Vec<usize>| {
            let ranked = (0..).map(f64::from).zip(points.iter().map(|&point| quality(point))).collect_vec();
            pareto_front(&ranked).into_iter().map(move |rank| points[rank])
        };
        rivals.into_values().flat_map(front).sorted().collect()
    }

    /// A point's place along the axes that shape the problem, and not the core.
    pub fn problem(&self, point: usize) -> Vec<Option<usize>> {
        self.problem_axes().map(|axis| self.study.index(point, axis)).collect()
    }

    pub fn problem_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.study.axes.len()).filter(|&axis| self.study.shapes_problem(axis))
    }

    /// For each of `points`, the reference called `name` that faces the same problem at the same width.
    pub fn beside<T: Copy>(&self, name: &str, points: &[(usize, T)]) -> Vec<(usize, T)> {
        let named = || (self.study.grid()..).zip(&self.study.references).filter(|(_, it)| it.name == name);
        let shared = named().next().map_or(&[][..], |(_, it)| &it.axes);
        let place = |point| shared.iter().map(|&axis| self.study.index(point, axis)).collect_vec();
        let by_place: HashMap<_, _> = named().map(|(point, _)| (place(point), point)).collect();
        points.iter().filter_map(|&(point, tag)| Some((*by_place.get(&place(point))?, tag))).collect()
    }

    /// The study's own points that could be built. A yardstick among them cannot.
    pub(super) fn candidates(&self) -> impl Iterator<Item = usize> {
        let is_core = |&point: &usize| {
            self.study.text(point, "fabric").is_none_or(|it| it.eq_ignore_ascii_case("core"))
        };
        (0..self.study.grid()).filter(|&point| !self.rows[point].is_yardstick).filter(is_core)
    }

    pub(super) fn usable(&self) -> impl Iterator<Item = usize> {
        self.candidates().filter(|&point| self.is_sound(point))
    }

    /// How many of a point's varied keys do not leave a part out.
    fn parts(&self, point: usize) -> usize {
        let values = self.study.axes.iter().filter_map(|axis| self.study.text(point, &axis.key));
        values.filter(|value| value != "none").count()
    }

    /// By cells, then by parts, bits, size and limits, and then by quality. The order of an axis's values plays no part.
    pub(super) fn by_cost(&self, a: usize, b: usize) -> Ordering {
        let study = &self.study;
        let figure = |point, name: &str| self.get(point, name).unwrap_or(f64::INFINITY);
        let compare = |name: &str| figure(a, name).total_cmp(&figure(b, name));
        let by_all = |names: &mut dyn Iterator<Item = &str>| {
            names.fold(Ordering::Equal, |order, name| order.then_with(|| compare(name)))
        };
        let keys = || study.axes.iter().map(|axis| axis.key.as_str());
        let widths =
            study.width_keys.iter().map(String::as_str).chain(keys().filter(|key| key.ends_with("_bits")));
        by_all(&mut [LUTS, BRAMS, DSPS, FFS].iter().map(|cost| cost.name))
            .then_with(|| self.parts(a).cmp(&self.parts(b)))
            .then_with(|| by_all(&mut widths.clone()))
            .then(self.rows[a].size.cmp(&self.rows[b].size))
            .then_with(|| {
                by_all(&mut keys().filter(|key| *key == "ports" || study.subject.limits.contains(key)))
            })
            .then_with(|| by_all(&mut self.quality().map(|quality| quality.name).into_iter().chain(keys())))
            .then_with(|| study.name(a).cmp(&study.name(b)))
    }
}
