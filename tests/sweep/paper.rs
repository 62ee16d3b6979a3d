//! The findings that `docs/studies/hopfield-paper.md` reports.

use super::{number, rows};
use crate::common::Desk;

#[test]
fn the_papers_trends_hold_for_its_network_and_not_for_the_annealed_one() {
    let desk = Desk::new();
    let grid = "--vary ports=3,9,15 --vary priority_bits=1,4,8,12,20 --vary network=projection,annealed";
    desk.ok(&format!("sweep hopfield-paper {grid} --trials 1000 --out s"));
    let results = rows(&desk, "s/results.csv");
    let curve = |network: &str, ports: &str, name: &str| -> Vec<f64> {
        let points = results.iter().filter(|row| row["network"] == network && row["ports"] == ports);
        points.map(|row| row[name].parse().unwrap_or(0.0)).collect()
    };
    for ports in ["3", "9"] {
        let share = curve("projection", ports, "converged");
        assert!(share[0] + 0.3 < share[1] && share[1] < share[2], "{share:?}");
        assert!(share[3..].iter().all(|wide| (wide - share[2]).abs() < 0.03), "{share:?}");
        assert!(curve("projection", ports, "converged_iterations")[..3].is_sorted());
        let annealed = curve("annealed", ports, "mean_iterations");
        assert!(annealed[2..].iter().all(|&wide| wide < annealed[1] && wide < 10.0), "{annealed:?}");
    }
    assert!(["15", "9", "3"].map(|ports| curve("projection", ports, "converged")[2]).is_sorted());
    let annealed = results.iter().filter(|row| row["network"] == "annealed");
    assert!(annealed.into_iter().all(|row| number(row, "proved") == 1.0 && number(row, "optimal") == 1.0));
}
