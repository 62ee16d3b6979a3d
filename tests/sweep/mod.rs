//! `arbiloom sweep`, end to end.

mod choice;
mod costs;
mod grid;
mod paper;
mod report;
mod survival;

use std::collections::HashMap;

use crate::common::Desk;

type Row = HashMap<String, String>;

fn rows(desk: &Desk, file: &str) -> Vec<Row> {
    csv::Reader::from_path(desk.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn column(rows: &[Row], name: &str) -> String {
    itertools::join(rows.iter().map(|row| &row[name]), " ")
}

#[track_caller]
fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}
