//! What a switch did, for people.

use arbiloom_sim::switch::{Comparison, Deadline, Figures, Results};
use arbiloom_spec::Design;
use arbiloom_spec::switch::{Fabric, Switch, Traffic};

use crate::output;

/// `routed_mhz` is the core's frequency, if it was routed.
pub fn describe(
    comparison: &Comparison,
    design: &Design,
    switch: &Switch,
    routed_mhz: Option<f64>,
) -> String {
    let Comparison { results, warmup, deadline, compared } = comparison;
    let Results { ports, slots, offered_load, .. } = results;
    let traffic = traffic(design, &switch.traffic);
    let fabric = if switch.fabric == Fabric::Core { &design.name } else { text(design, "fabric") };
    let cells = results.all.offered;
    let mut lines = vec![
        format!(
            "{fabric}, {ports} ports, {traffic}: {cells} cells in {slots} slots, after a warm-up of {warmup}"
        ),
        format!(
            "The offered load on the busiest port is {:.1}%{}.",
            100.0 * offered_load,
            results
                .all
                .frames
                .map_or(String::new(), |frames| format!(", from {frames} frames padded to whole cells"))
        ),
    ];
    lines.extend(deadline.iter().map(
        |Deadline { slot_ns, clock_mhz, clocks, max_iterations, clock_checked }| {
            let fits =
                max_iterations.map_or("which is enough".into(), |most| format!("so max_iterations = {most}"));
            let check = clock_check(routed_mhz, *clock_checked);
            format!(
                "A slot is {slot_ns:.1} ns. At {} MHz a matching has {clocks} clocks, {fits}.\n{check}",
                (clock_mhz * 100.0).round() / 100.0
            )
        },
    ));
    let units = match switch.line.rate {
        Some(_) => "Gbit/s are of all outputs together, without padding.",
        None => "Delays are in slots. With line_rate they are in nanoseconds.",
    };
    let others = compared.iter().flat_map(|it| rows(&it.setting, &it.results).take(1));
    let table = table(rows("all cells", results).chain(others), switch.line.rate.is_some());
    lines.extend([String::new(), table, String::new(), units.into()]);
    if let (Some(iterations), Some(clocks), Some(proved)) =
        (results.mean_iterations, results.mean_clocks, results.proved)
    {
        lines.push(format!(
            "A decision took {iterations:.1} iterations and {clocks:.1} clocks on average, and {:.1}% were proved optimal.",
            100.0 * proved
        ));
    }
    lines.extend(instability(results, switch.link_rate));
    lines.join("\n")
}

fn text<'a>(design: &'a Design, key: &str) -> &'a str {
    design.value(key).and_then(|value| value.as_str()).unwrap_or_default()
}

pub fn traffic(design: &Design, traffic: &Traffic) -> String {
    match traffic {
        Traffic::Pattern { .. } => format!("{} traffic", text(design, "traffic")),
        Traffic::Matrix { .. } => "a rate matrix".into(),
        Traffic::Trace { .. } => "a packet trace".into(),
    }
}

pub fn clock_check(routed_mhz: Option<f64>, is_met: bool) -> String {
    match routed_mhz {
        None => "That clock is unchecked: --route would confirm it.".into(),
        Some(mhz) if is_met => format!("The core routes at {mhz:.1} MHz."),
        Some(mhz) => {
            format!("The core routes at only {mhz:.1} MHz, so it is too slow and these figures do not hold.")
        }
    }
}

pub fn instability(results: &Results, link_rate: f64) -> Option<String> {
    let cause = if results.offered_load > link_rate {
        "a port is offered more than it carries"
    } else {
        "its queues grow"
    };
    (!results.stable).then(|| {
        format!("The switch is unstable: {cause}. The delays have not settled, and grow with the run.")
    })
}

/// A name and its figures, with the whole switch's results unless it is a class.
type Row<'a> = (String, &'a Figures, Option<&'a Results>);

/// A switch, and then its classes if it has several.
pub fn rows<'a>(name: &str, results: &'a Results) -> impl Iterator<Item = Row<'a>> + use<'a> {
    let classes = (1..).zip(&results.classes).filter(|_| results.classes.len() > 1);
    let classes = classes.map(|(number, figures)| (format!("class {number}"), figures, None));
    [(name.into(), &results.all, Some(results))].into_iter().chain(classes)
}

pub fn table<'a>(rows: impl Iterator<Item = Row<'a>>, has_rate: bool) -> String {
    let rows: Vec<Row> = rows.collect();
    let has_weights = rows[0].2.is_some_and(|whole| whole.classes.len() > 1 && whole.weighted_loss.is_some());
    // Each column's heading and cell, for a switch or for one of its classes.
    let columns = |(name, figures, whole): Row| {
        let mut columns = vec![
            ("", Some(name)),
            ("throughput", figures.throughput.map(|share| format!("{:.2}%", 100.0 * share))),
        ];
        let rounded =
            |figure: Option<f64>, decimals: usize| figure.map(|figure| format!("{figure:.decimals$}"));
        columns.extend(match has_rate {
            true => vec![
                ("Gbit/s", rounded(figures.throughput_gbps, 2)),
                ("mean delay, ns", rounded(figures.mean_delay_ns, 1)),
                ("p99, ns", rounded(figures.p99_delay_ns, 0)),
                ("max, ns", rounded(figures.max_delay_ns, 0)),
            ],
            false => vec![
                ("mean delay", rounded(figures.mean_delay, 2)),
                ("p99 delay", rounded(figures.p99_delay.map(f64::from), 0)),
                ("max delay", rounded(figures.max_delay.map(f64::from), 0)),
            ],
        });
        columns.push(("loss", figures.loss.map(|share| format!("{:.3}%", 100.0 * share))));
        columns.extend(figures.frames_lost.map(|frames| ("frames lost", Some(frames.to_string()))));
        let weighted_loss = whole.and_then(|whole| whole.weighted_loss).map(|loss| format!("{loss:.5}"));
        columns.extend(has_weights.then_some(("weighted loss", weighted_loss)));
        columns.push(("stable", whole.map(|whole| if whole.stable { "yes" } else { "no" }.into())));
        columns
    };
    let rows: Vec<_> = rows.into_iter().map(columns).collect();
    let headings: Vec<String> = rows[0].iter().map(|&(heading, _)| heading.into()).collect();
    let cells =
        rows.into_iter().map(|row| row.into_iter().map(|(_, cell)| cell.unwrap_or("-".into())).collect());
    output::table([headings].into_iter().chain(cells))
}
