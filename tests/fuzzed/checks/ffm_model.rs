//! The reader of saved factorization machines.

use lanekit::ffi::lanekit::*;

use super::Outcome;
use super::machine::{Entry, Machine, Naive};
use super::support::*;

/// The input is a file, or a [recipe](assembled) for one.
pub fn check(input: &[u8]) -> Outcome {
    let mut rng = settings_for(input);
    let bytes = assembled(input).unwrap_or_else(|| input.to_vec());
    let file = File::new(&bytes);
    let model = Machine::load(&file);
    let Some(naive) = Naive::parse(&bytes) else {
        let later = status_of(&model) == LK_UNSUPPORTED && !has_known_version(&bytes);
        let want = if later { LK_UNSUPPORTED } else { LK_MALFORMED_FILE };
        file.assert_refused(status_of(&model), want, Place::Anywhere);
        return Outcome::Refused;
    };
    // The last field and the last feature are likely to be unknown.
    let entry = |&feature| Entry {
        field: rng.u32(..=naive.fields as u32),
        feature,
        value: 2.0 * rng.f32() - 1.0,
    };
    let example = Vec::from_iter(naive.features.iter().chain(&[77]).map(entry));
    assert_eq!(accepted(model).check_saving(&example), naive);
    Outcome::Accepted
}

fn has_known_version(bytes: &[u8]) -> bool {
    let header = safetensors::SafeTensors::read_metadata(bytes).ok();
    let version = header.and_then(|(_, it)| it.metadata().as_ref()?.get("format_version").cloned());
    version.is_some_and(|version| matches!(version.parse(), Ok(1..=3)))
}

/// A file whose lengths and offsets agree, which mutation alone would seldom make.
///
/// The recipe is the line `k m d`, a line of JSON with [repeats](expanded), and the tensors' bytes,
/// which are cut or filled to their length. In the JSON, `$k`, `$m` and `$d` are those sizes, and
/// `$1` to `$8` the ends of the features, the linear and the latent weights, the intercept, the three
/// tensors of sums and an attachment. The file ends at the last of those that occurs.
fn assembled(recipe: &[u8]) -> Option<Vec<u8>> {
    let (sizes, rest) = split_at_first(recipe, b'\n')?;
    let (json, data) = split_at_first(rest, b'\n')?;
    let sizes = str::from_utf8(sizes).ok()?.split(' ').map(|size| size.parse::<u8>().ok());
    let [k, m, d] = <[u8; 3]>::try_from(sizes.collect::<Option<Vec<_>>>()?).ok()?.map(usize::from);

    let mut json = String::from_utf8(expanded(json)).ok()?;
    for (name, size) in [("$k", k), ("$m", m), ("$d", d)] {
        json = json.replace(name, &size.to_string());
    }
    let (mut end, mut len) = (0, 0);
    for (number, words) in (1..).zip([k, k, k * m * d, 1, 1, k, k * m, 1]) {
        let name = format!("${number}");
        end += 4 * words;
        if json.contains(&name) {
            (json, len) = (json.replace(&name, &end.to_string()), end);
        }
    }
    if len >= 1 << 16 {
        return None;
    }
    // The sums, which follow the intercept, must be at least 1.
    let (given, first_sum) = (data.as_chunks::<4>().0, k * (2 + m * d) + 1);
    let filling = |at: usize| ((at + 1) as f32).sin() + if at < first_sum { 0.0 } else { 2.0 };
    let data =
        (0..len / 4).flat_map(|at| given.get(at).copied().unwrap_or(filling(at).to_le_bytes()));
    Some((json.len() as u64).to_le_bytes().into_iter().chain(json.bytes()).chain(data).collect())
}
