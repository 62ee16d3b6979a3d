//! The manual's commands run, its links lead somewhere, and each verb's help has an example.

use std::path::{Path, PathBuf};

use crate::common::{Desk, assert_says};

/// The README, the changelog, and every page in `docs` and its folders.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = vec![root.join("docs"), root.join("README.md"), root.join("CHANGELOG.md")];
    let mut pages = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push((path.clone(), std::fs::read_to_string(path).unwrap()));
        }
    }
    pages
}

/// Each heading's anchor, as GitHub makes it.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("```").step_by(2).flat_map(str::lines);
    prose
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-"))
        .map(|words| words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', ""))
        .collect()
}

/// Each fenced block's first line and the rest.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A page runs in one empty folder. A block headed `toml my.toml` is saved under that name.
#[test]
fn console_blocks_run_in_order() {
    let mut commands = 0;
    for (path, page) in pages() {
        let desk = Desk::new();
        for (heading, text) in blocks(&page) {
            if let Some((_, name)) = heading.split_once(' ') {
                desk.write(name, text);
            }
            let text = text.replace("\\\n", "");
            for command in text
                .lines()
                .filter(|_| heading == "console")
                .filter_map(|line| line.strip_prefix("$ arbiloom "))
            {
                let ran = desk.run(command);
                assert_eq!(
                    ran.status,
                    Some(0),
                    "{}: {command}\n{}{}",
                    path.display(),
                    ran.stdout,
                    ran.stderr
                );
                commands += 1;
            }
        }
    }
    assert!(commands > 20);
}

/// These take too long to run here.
#[test]
fn shell_blocks_use_only_verbs_and_options_that_exist() {
    let desk = Desk::new();
    for (path, page) in pages() {
        for (_, text) in blocks(&page).filter(|(heading, _)| *heading == "sh") {
            for command in text.replace("\\\n", "").lines().filter_map(|line| line.strip_prefix("arbiloom "))
            {
                let help = desk.ok(&format!("{} --help", command.split(' ').next().unwrap()));
                for option in command.split(' ').filter(|word| word.starts_with("--")) {
                    assert!(help.contains(option), "{}: {command}", path.display());
                }
            }
        }
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            if !anchor.is_empty() {
                let anchors = anchors(&std::fs::read_to_string(target).unwrap());
                assert!(anchors.iter().any(|found| found == anchor), "{}: {link}", path.display());
            }
        }
    }
}

#[test]
fn each_verb_has_an_example_and_completions() {
    let desk = Desk::new();
    let completions = desk.ok("completions bash");
    for verb in ["generate", "solve", "train", "cosim", "synth", "sweep", "switch", "view", "prove", "doctor"]
    {
        assert_says(&desk.ok(&format!("{verb} --help")), &["Example", &format!("  arbiloom {verb}")]);
        assert_says(&completions, &[verb]);
    }
}
