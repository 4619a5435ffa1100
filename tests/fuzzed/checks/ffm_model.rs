//! The reader of saved factorization machines.

use lanekit::ffi::lanekit::*;

use super::Outcome;
use super::classifier::{Classifier, Entry, Naive};
use super::support::*;

/// The input is a file, or a [recipe](assembled) for one.
pub fn check(input: &[u8]) -> Outcome {
    let mut rng = settings_for(input);
    let bytes = assembled(input).unwrap_or_else(|| input.to_vec());
    let file = File::new(&bytes);
    let model = Classifier::load(&file);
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
    version.is_some_and(|version| matches!(version.parse(), Ok(1 | 2)))
}

/// A file whose lengths and offsets agree, which mutation alone would seldom make.
///
/// The recipe is the line `k m d`, a line of JSON with [repeats](expanded), and the tensors' bytes,
/// which are cut or filled to their length. In the JSON, `$k`, `$m` and `$d` are those sizes, and
/// `$1`, `$2` and `$3` the ends of the three tensors.
fn assembled(recipe: &[u8]) -> Option<Vec<u8>> {
    let (sizes, rest) = split_at_first(recipe, b'\n')?;
    let (json, data) = split_at_first(rest, b'\n')?;
    let sizes = str::from_utf8(sizes).ok()?.split(' ').map(|size| size.parse::<u8>().ok());
    let [k, m, d] = <[u8; 3]>::try_from(sizes.collect::<Option<Vec<_>>>()?).ok()?.map(usize::from);
    let len = Some(4 * k * (2 + m * d)).filter(|&len| len < 1 << 16)?;

    let mut json = String::from_utf8(expanded(json)).ok()?;
    for (name, value) in
        [("$k", k), ("$m", m), ("$d", d), ("$1", 4 * k), ("$2", 8 * k), ("$3", len)]
    {
        json = json.replace(name, &value.to_string());
    }
    let filling = (1..).flat_map(|index| (index as f32).sin().to_le_bytes());
    let data = data.as_chunks::<4>().0.as_flattened().iter().copied().chain(filling).take(len);
    Some((json.len() as u64).to_le_bytes().into_iter().chain(json.bytes()).chain(data).collect())
}
