//! Cuts a scene down to what its failure needs.

/// Takes away nodes, lines and words for as long as `still_fails` holds of the rest.
pub(super) fn smallest(
    mut scene: Vec<String>,
    still_fails: impl Fn(&[String]) -> bool,
) -> Vec<String> {
    loop {
        let before = scene.clone();
        let mut attempt = |scene: &mut Vec<String>, smaller: Vec<String>| {
            let is_better = smaller != *scene && still_fails(&smaller);
            if is_better {
                *scene = smaller;
            }
            is_better
        };
        drop_nodes(&mut scene, &mut attempt);
        drop_lines(&mut scene, &mut attempt);
        drop_words(&mut scene, &mut attempt);
        if scene == before {
            return scene;
        }
    }
}

/// Replaces a scene by a smaller one if that fails too, and says whether it did.
trait Attempt: FnMut(&mut Vec<String>, Vec<String>) -> bool {}
impl<T: FnMut(&mut Vec<String>, Vec<String>) -> bool> Attempt for T {}

/// A node goes with every line that names it, or the device that it is.
fn drop_nodes(scene: &mut Vec<String>, attempt: &mut impl Attempt) {
    let word = |line: &str, at| line.split(' ').nth(at).unwrap_or_default().to_owned();
    for line in scene.clone().iter().rev() {
        if !["Switch", "Adapter", "Router", "planes"].contains(&word(line, 0).as_str()) {
            continue;
        }
        let label = word(line, 1);
        let attachment = (scene.iter()).find(|line| line.starts_with(&format!("attach {label} ")));
        let device = attachment.map(|line| word(line, 2));
        let names_it = |line: &&String| {
            line.split([' ', '/']).any(|word| word == label)
                || line.starts_with("interface") && Some(word(line, 2)) == device
        };
        let smaller = scene.iter().filter(|line| !names_it(line)).cloned();
        let smaller = smaller.collect();
        attempt(scene, smaller);
    }
}

fn drop_lines(scene: &mut Vec<String>, attempt: &mut impl Attempt) {
    for count in [8, 2, 1] {
        let mut end = scene.len();
        while let Some(start) = end.checked_sub(count) {
            let smaller = [&scene[..start], &scene[end..]].concat();
            end = if attempt(scene, smaller) {
                start
            } else {
                end - 1
            };
        }
    }
}

/// Two at a time too, since an option goes with its value. A node keeps its name.
fn drop_words(scene: &mut Vec<String>, attempt: &mut impl Attempt) {
    for at in 0..scene.len() {
        let verb = scene[at].split(' ').next().unwrap_or_default();
        if !["$", "follow", "sm", "carries"].contains(&verb) {
            continue;
        }
        for count in [2, 1] {
            let mut start = 1;
            while start + count <= scene[at].split(' ').count() {
                let mut words: Vec<_> = scene[at].split(' ').collect();
                words.drain(start..start + count);
                let mut smaller = scene.clone();
                smaller[at] = words.join(" ");
                start += usize::from(!attempt(scene, smaller));
            }
        }
    }
}
