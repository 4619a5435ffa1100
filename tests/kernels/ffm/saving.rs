//! Saving a model, and getting it back.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::ptr::null;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::LK_IO_FAILED;
use safetensors::Dtype;

use super::examples::{Examples, rows};
use super::owned::{Machine, assert_same_options, defaults, unusual};
use super::saved::Saved;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_same_bits, assert_status, each_backend, last_error,
    lock_settings,
};

#[test]
fn a_loaded_model_predicts_the_same_bits_and_saves_the_same_bytes() {
    let (training, others) = (Examples::small(), Examples::new(&rows(20)));
    each_backend(|_| {
        for latent_dim in [1, 3, 4, 10, 20, 33] {
            let options = LkFfmOptions { latent_dim, ..defaults() };
            let machine = Machine::fitted(&options, &training);
            let (file, loaded) = (machine.saved(), Machine::load(machine.saved()));
            assert_same_bits(&loaded.predict(&others), &machine.predict(&others), latent_dim);
            assert_eq!(loaded.sizes(), machine.sizes());
            assert!(loaded.saved() == file && Machine::fitted(&options, &training).saved() == file);
        }
    });
}

#[test]
fn the_file_has_the_documented_tensors_and_metadata() {
    let examples = Examples::new(&[(1.0, vec![(4, 70, 1.0), (0, -1, 1.0), (1, 70, 1.0)])]);
    let saved = Saved::parse(&Machine::fitted(&unusual(), &examples).saved());
    let tensors = saved.tensors.iter().map(|(name, it)| (name.as_str(), it.dtype, &it.shape[..]));
    let want = [
        ("features", Dtype::U32, &[2][..]),
        ("intercept", Dtype::F32, &[]),
        ("latent", Dtype::F32, &[2, 5, 3]),
        ("linear", Dtype::F32, &[2]),
    ];
    assert_eq!(Vec::from_iter(tensors), want);
    assert_eq!(BTreeSet::from_iter(saved.array("features")), [70, u32::MAX].into());
    let metadata = [
        ("format", "lanekit-ffm"),
        ("format_version", "3"),
        ("latent_dim", "3"),
        ("epochs", "6"),
        ("learning_rate", "0.33333334"),
        ("lambda_linear", "0.03"),
        ("lambda_latent", "0.000000007"),
        ("normalize", "false"),
        ("shuffle", "false"),
        ("seed", "18446744073709551614"),
        ("patience", "2"),
        ("epochs_fitted", "6"),
        ("unseen_in_norm", "true"),
        ("objective", "classification"),
        ("metric", "rmse"),
        ("validation_fraction", "0"),
        ("min_count", "1"),
        ("examples_fitted", "1"),
        ("label_offset", "0"),
        ("label_scale", "1"),
    ];
    assert_eq!(
        saved.metadata,
        HashMap::from(metadata.map(|(key, text)| (key.into(), text.into())))
    );
}

#[test]
fn the_settings_come_back_and_fit_the_same_model_again() {
    let (examples, _settings) = (Examples::small(), lock_settings());
    let LkFfmOptions { workers, memory_limit, buffer_size, .. } = defaults();
    for (normalize, shuffle, objective, metric) in
        [(0, 1, LK_FFM_CLASSIFICATION, LK_FFM_AUC), (1, 0, LK_FFM_REGRESSION, LK_FFM_RMSE)]
    {
        let options = LkFfmOptions {
            normalize,
            shuffle,
            objective,
            metric,
            validation_fraction: 0.3,
            min_count: 2,
            ..unusual()
        };
        let loaded = Machine::load(Machine::fitted(&options, &Examples::new(&rows(4))).saved());
        assert_same_options(
            loaded.options(),
            LkFfmOptions { workers, memory_limit, buffer_size, ..options },
        );
        assert_ok(loaded.fit(&examples));
        assert!(loaded.saved() == Machine::fitted(&options, &examples).saved());
    }
}

#[test]
fn a_model_without_features_comes_back() {
    let machine = Machine::fitted(null(), &Examples::new(&[(1.0, vec![])]));
    let loaded = Machine::load(machine.saved());
    assert_eq!((loaded.sizes(), loaded.sizes()[1]), (machine.sizes(), 0));
    let probabilities = loaded.predict(&Examples::small());
    assert!(probabilities[0] > 0.5 && probabilities == [machine.predict(&Examples::small())[0]; 8]);
}

#[test]
fn an_old_file_is_replaced_whole() {
    let (machine, old) = (Machine::fitted(null(), &Examples::small()), vec![7; 20_000]);
    let file = TextFile::new(&old);
    let (mut reader, mut read) = (File::open(file.path()).unwrap(), Vec::new());
    assert_ok(machine.save(file.path()));
    reader.read_to_end(&mut read).unwrap();
    assert!(read == old && fs::read(file.path()).unwrap() == machine.saved());
}

#[test]
fn a_refused_save_keeps_the_old_file_and_leaves_no_other() {
    let directory = tempfile::tempdir().unwrap();
    let [old, new, lost] = ["old", "new", "missing/new"].map(|name| directory.path().join(name));
    fs::write(&old, "as it was").unwrap();
    let machine = Machine::new(null());
    assert_invalid(machine.save(&old), "fitted");
    assert_invalid(machine.save(&new), "fitted");
    assert_ok(machine.fit(&Examples::small()));
    assert_status(machine.save(&directory), LK_IO_FAILED, "directory");
    assert_status(machine.save(&lost), LK_IO_FAILED, "No such file");
    assert!(last_error().contains(lost.to_str().unwrap()), "{}", last_error());
    assert_eq!(fs::read_to_string(old).unwrap(), "as it was");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}
