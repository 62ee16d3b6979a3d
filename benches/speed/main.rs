//! The program's speed, each figure beside its baseline in the same run.
//!
//! `cargo bench -- sweep` runs only the groups whose names contain `sweep`.

mod annealed;
mod captures;
mod cosim;
mod measure;
mod packet_switch;
mod projection;
mod sarsa;
mod sweep;
mod switch;

fn main() {
    let groups: [(&str, fn()); _] = [
        ("annealed", annealed::run),
        ("captures", captures::run),
        ("cosim", cosim::run),
        ("packet_switch", packet_switch::run),
        ("projection", projection::run),
        ("sarsa", sarsa::run),
        ("sweep", sweep::run),
        ("switch", switch::run),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| what | a second | baseline | its rate | ratio |\n| --- | ---: | --- | ---: | ---: |");
    for (name, run) in groups {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            println!("| **{name}** | | | | |");
            run();
        }
    }
}
