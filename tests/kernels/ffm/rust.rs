//! The safe interface, `lanekit::Ffm`.

use std::ops::ControlFlow::{Break, Continue};
use std::ptr::null;

use lanekit::{Error, Ffm, FfmData, FfmExamples, FfmLabelled, FfmOptions};

use super::examples::{Examples, libffm, rows};
use super::owned::Machine;
use crate::support::{TextFile, lock_settings};

#[test]
fn it_does_the_job_of_the_handle() -> lanekit::Result<()> {
    let (text, file, _settings) =
        (TextFile::new(libffm(&rows(8))), TextFile::new(""), lock_settings());
    let want = Machine::fitted(null(), &Examples::small());
    let (mut model, mut ends) = (Ffm::new(FfmOptions::default())?, Vec::new());
    model.fit_file(text.path(), Some(text.path()), |report| {
        ends.extend(report.validation_loss.map(|_| (report.epoch_done, report.examples_done)));
        Continue(())
    })?;
    assert_eq!(ends, [8, 16, 24, 32, 40].map(|done| (true, done)));
    let data = FfmData::read(text.path())?;
    assert!(matches!(model.fit(data.labelled(), None, |_| Break(())), Err(Error::Cancelled)));
    model.save(file.path())?;
    assert!(std::fs::read(file.path()).unwrap() == want.saved());

    let (loaded, mut probabilities) = (Ffm::load(file.path())?, [0.0; 8]);
    loaded.predict(data.examples(), &mut probabilities)?;
    assert_eq!(probabilities[..], want.predict(&Examples::small()));
    assert_eq!(loaded.options(), model.options());
    assert_eq!(
        [loaded.field_count(), loaded.feature_count(), loaded.epoch_count() as usize],
        want.sizes()
    );
    Ok(())
}

#[test]
fn slices_of_the_wrong_length_are_refused() {
    #[track_caller]
    fn assert_names(result: lanekit::Result<()>, name: &str) {
        assert!(
            matches!(&result, Err(Error::InvalidArgument(it)) if it.to_string().contains(name)),
            "{result:?}"
        );
    }
    let examples =
        FfmExamples { offsets: &[0, 1, 2], fields: &[0, 1], features: &[0, 1], values: &[1.0; 2] };
    let good = FfmLabelled { examples, labels: &[0.0, 1.0], weights: None };
    let with = |examples| FfmLabelled { examples, ..good };
    let mut model = Ffm::new(FfmOptions::default()).unwrap();
    for (name, bad) in [
        ("labels.len()", FfmLabelled { labels: &[1.0], ..good }),
        ("weights.len()", FfmLabelled { weights: Some(&[1.0; 3]), ..good }),
        ("offsets[2]", with(FfmExamples { fields: &[0], ..examples })),
        ("offsets[2]", with(FfmExamples { features: &[0], ..examples })),
        ("offsets[2]", with(FfmExamples { values: &[1.0], ..examples })),
        ("count", with(FfmExamples { offsets: &[], ..examples })),
    ] {
        assert_names(model.fit(bad, None, |_| Continue(())), name);
        assert_names(model.fit(good, Some(bad), |_| Continue(())), name);
    }
    model.fit(good, None, |_| Continue(())).unwrap();
    assert_names(model.predict(examples, &mut [0.0; 3]), "predictions.len()");
}
