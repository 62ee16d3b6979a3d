//! The schedulers that a study's core is shown beside.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbiloom_spec::{Design, Result, Setting};

use super::description::{Description, Reference};
use super::{Costing, Subject};

const RIVALS: [&str; 3] = ["islip", "wavefront", "greedy"];
/// A switch's fabrics that have no circuit.
const YARDSTICKS: [&str; 2] = ["max-weight", "output-queued"];

/// Whether a key shapes the scheduler, and not the problem that any scheduler would face.
pub fn is_core_key(key: &str) -> bool {
    static KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let designs =
            ["hopfield", "hopfield-paper"].iter().chain(&RIVALS).map(|name| Design::example(name, ""));
        let keys =
            designs.flat_map(|design| design.values().into_iter().map(|(key, _)| key).collect::<Vec<_>>());
        let shared = ["ports", "seed", "input", "axi_stream", "axi_lite"];
        let of_switch = ["fabric", "priority", "scale", "count_bits", "patience"].map(String::from);
        keys.filter(|key| !shared.contains(&key.as_str())).chain(of_switch).collect()
    });
    KEYS.contains(key)
}

/// Rivals where there are costs to compare, and a switch's yardsticks; none that the study varies itself.
pub fn of(study: &Description) -> Vec<Reference> {
    let has_rivals =
        study.subject != Subject::Sarsa && study.cost != Costing::None && study.axis("core").is_none();
    let has_yardsticks = study.subject == Subject::Switch && study.axis("fabric").is_none();
    let is_own = |name| study.design.get("core").and_then(|core| core.as_str()) == Some(name);
    let rivals = RIVALS.into_iter().filter(|&name| has_rivals && !is_own(name));
    let names: Vec<_> = rivals.chain(YARDSTICKS.into_iter().filter(|_| has_yardsticks)).collect();

    let (own, shared): (Vec<_>, Vec<_>) =
        (0..study.axes.len()).partition(|&axis| is_core_key(&study.axes[axis].key));
    let places =
        (0..study.grid()).filter(|&point| own.iter().all(|&axis| study.index(point, axis) == Some(0)));
    itertools::iproduct!(places, names)
        .map(|(beside, name)| Reference { name: name.into(), beside, axes: shared.clone() })
        .collect()
}

/// The reference on its own defaults, facing what `beside` faces, with the priority bits of `base`.
pub fn design(name: &str, beside: &Design, base: &Design) -> Result<Design> {
    let faced = beside.values().into_iter().filter(|(key, _)| beside.gives(key) && !is_core_key(key));
    let mut settings: Vec<_> = faced.map(|(key, value)| Setting::new(&key, value.clone())).collect();
    settings.extend(base.value("priority_bits").map(|bits| Setting::new("priority_bits", bits.clone())));
    let is_yardstick = YARDSTICKS.contains(&name);
    settings.extend(is_yardstick.then(|| Setting::new("fabric", name)));
    Design::load(if is_yardstick { "hopfield" } else { name }, &[])?.with_applicable(&settings)
}

/// Whether a key changes what is asked of the core, so that points which differ in it do not compete.
pub fn shapes_problem(subject: Subject, key: &str) -> bool {
    let stem = key.split('.').next().unwrap_or(key);
    match subject {
        Subject::Sarsa => {
            ["class", "phase", "trace", "drain", "links", "seed"].contains(&stem) && !key.ends_with("levels")
        }
        _ => !is_core_key(key),
    }
}
