//! What a file holds beyond the weights: AdaGrad's sums, and an attachment.

use std::path::Path;
use std::ptr::null;

use lanekit::Ffm;
use lanekit::ffi::ffm::*;
use safetensors::Dtype;

use super::examples::Examples;
use super::owned::{Machine, defaults, unusual};
use super::reference::Reference;
use super::saved::Saved;
use super::shapes::Form;
use crate::common::vectors::Recorded;
use crate::support::{TextFile, assert_invalid, assert_ok, lock_settings};

#[test]
fn a_checkpoint_is_the_saved_model_and_the_documented_sums() {
    let examples = Examples::new(&[(1.0, vec![(4, 70, 1.0), (0, 9, 1.0)])]);
    let machine = Machine::fitted(&unusual(), &examples);
    let mut checkpoint = Saved::parse(&machine.checkpoint());
    for (name, shape) in
        [("intercept_sum", &[][..]), ("linear_sums", &[2]), ("latent_sums", &[2, 5])]
    {
        assert!(checkpoint.array::<f32>(name).iter().any(|&sum| sum > 1.0), "{name}");
        let tensor = checkpoint.tensors.remove(name).unwrap();
        assert_eq!((tensor.dtype, &tensor.shape[..]), (Dtype::F32, shape));
    }
    assert!(Machine::load(checkpoint.bytes()).checkpoint() == machine.saved());
    // That crate puts the tensors in another order.
    let rewritten = Saved::parse(&machine.checkpoint()).bytes();
    assert!(Machine::load(rewritten).checkpoint() == machine.checkpoint());
}

#[test]
fn a_checkpoint_goes_on_with_the_bits_of_the_model_in_memory() {
    let _settings = lock_settings();
    for (objective, latent_dim) in [(LK_FFM_CLASSIFICATION, 4), (LK_FFM_REGRESSION, 9)] {
        let options = LkFfmOptions { objective, latent_dim, ..defaults() };
        let machine = Machine::fitted(&options, &Examples::small());
        for (fields, values) in [(4, 20), (4, 21), (12, 5), (3, 5)] {
            let (part, loaded) = (
                Examples::new(&Form::Crowded.rows(fields, values, 140)),
                Machine::load(machine.checkpoint()),
            );
            [&machine, &loaded].into_iter().for_each(|it| assert_ok(it.partial_fit(&part)));
            assert!(loaded.checkpoint() == machine.checkpoint(), "{fields}, {values}");
            assert_eq!(loaded.predict(&part), machine.predict(&part));
        }
    }
}

#[test]
fn a_model_without_sums_starts_them_anew() {
    let (examples, _settings) = (Examples::small(), lock_settings());
    let saved = Machine::fitted(&unusual(), &examples).saved();
    let (mut want, machine) = (Reference::of(&saved), Machine::load(&saved));
    want.learn(unusual(), &examples);
    assert_ok(machine.partial_fit(&examples));
    want.assert_matches(&machine.saved(), 2e-5);
    assert!(Saved::parse(&machine.checkpoint()).tensors.contains_key("latent_sums"));
}

#[test]
fn an_attachment_stays_until_the_model_is_fitted_afresh() {
    let (examples, bytes) = (Examples::small(), b"\0any\xFF");
    let mut saved = Saved::parse(&Machine::fitted(null(), &examples).saved());
    let attachment = Recorded { dtype: Dtype::U8, shape: vec![5], bytes: bytes.into() };
    saved.tensors.insert("attachment".into(), attachment);
    let machine = Machine::load(saved.bytes());
    assert_ok(machine.partial_fit(&Examples::new(&Form::Complete.rows(5, 9, 8))));
    for file in [machine.saved(), machine.checkpoint()] {
        assert_eq!(Saved::parse(&file).array::<u8>("attachment"), bytes);
    }
    assert_ok(machine.fit(&examples));
    assert!(!Saved::parse(&machine.saved()).tensors.contains_key("attachment"));
}

#[test]
fn a_checkpoint_in_memory_has_the_bytes_of_its_file() -> lanekit::Result<()> {
    let (file, name) =
        (Machine::fitted(null(), &Examples::small()).checkpoint(), Path::new("bytes"));
    let model = Ffm::from_bytes(name, &file)?;
    let [plain, attached] = [&b""[..], b"abc"].map(|attachment| {
        let mut bytes = vec![0; model.checkpoint_len(attachment).unwrap()];
        assert!(model.write_checkpoint(&mut bytes[1..], attachment).is_err());
        model.write_checkpoint(&mut bytes, attachment).unwrap();
        bytes
    });
    assert!(plain == file);
    assert_eq!(Ffm::from_bytes(name, &attached)?.attachment(), b"abc");
    Ok(())
}

#[test]
fn a_model_that_is_not_fitted_has_no_checkpoint() {
    let (machine, file) = (Machine::new(null()), TextFile::new("as it was"));
    assert_invalid(unsafe { lk_ffm_save_checkpoint(machine.0, file.ptr()) }, "fitted");
    assert_eq!(std::fs::read(file.path()).unwrap(), b"as it was");
}
