//! Loading files that the library did not write as they are.

use lanekit::ffi::lanekit::{LK_IO_FAILED, LK_MALFORMED_FILE, LK_UNSUPPORTED, LkStatus};
use safetensors::Dtype;

use super::examples::{Examples, libffm, rows};
use super::owned::{Machine, unusual};
use super::saved::Saved;
use crate::common::in_project;
use crate::common::vectors::Recorded;
use crate::support::heap::peak_bytes;
use crate::support::{
    Fault, TextFile, assert_status, c_path, filled_pipe, last_error, lock_settings,
};

/// A model of two features, two fields and three latent floats.
fn fitted() -> Machine {
    Machine::fitted(&unusual(), &Examples::new(&[(1.0, vec![(0, 5, 1.0), (1, 9, 2.0)])]))
}

fn clean() -> Vec<u8> {
    fitted().saved()
}

fn set_last(tensor: &mut Recorded, value: f32) {
    *tensor.bytes.last_chunk_mut().unwrap() = value.to_le_bytes();
}

fn edited(edit: impl FnOnce(&mut Saved)) -> Vec<u8> {
    let mut saved = Saved::parse(&clean());
    edit(&mut saved);
    saved.bytes()
}

/// [`clean`] with texts replaced in its header.
fn with_header(changes: &[(&str, &str)]) -> Vec<u8> {
    let file = clean();
    let (len, rest) = file.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*len) as usize);
    let mut header = str::from_utf8(header).unwrap().to_owned();
    for (old, new) in changes {
        assert!(header.contains(old), "{header} lacks {old}");
        header = header.replace(old, new);
    }
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// Asserts that `content` is refused as a file, by its path, and from a pipe.
#[track_caller]
fn assert_unloadable(content: &[u8], status: LkStatus, words: &str) {
    let (file, (_pipe, pipe_path)) = (TextFile::new(content), filled_pipe(content));
    assert_status(Machine::try_load(file.ptr()).0, status, words);
    assert!(last_error().contains(file.path().to_str().unwrap()), "{}", last_error());
    assert_status(Machine::try_load(pipe_path.as_ptr()).0, status, words);
}

#[test]
fn a_pipe_and_a_file_that_another_tool_wrote_again_load() {
    let _settings = lock_settings();
    let rewritten = edited(|saved| saved.set("author", "any"));
    // That crate puts the tensors in another order.
    assert_ne!(rewritten[rewritten.len() - 8..], clean()[clean().len() - 8..]);
    assert!(Machine::load(rewritten).saved() == clean());
    let (_pipe, path) = filled_pipe(clean());
    assert!(Machine::accepted(Machine::try_load(path.as_ptr())).saved() == clean());
}

#[test]
fn rows_may_come_in_any_order() {
    let (examples, _settings) =
        (Examples::new(&[(0.0, vec![(0, 5, 3.0), (1, 9, -1.0)])]), lock_settings());
    let swapped = edited(|saved| {
        for Recorded { bytes, .. } in saved.tensors.values_mut().filter(|it| !it.shape.is_empty()) {
            let row = bytes.len() / 2;
            bytes.rotate_left(row);
        }
    });
    assert_eq!(
        Machine::load(swapped).predict(&examples),
        Machine::load(clean()).predict(&examples)
    );
}

#[test]
fn every_truncation_and_a_longer_file_are_refused() {
    let file = clean();
    for len in 0..file.len() {
        assert_unloadable(&file[..len], LK_MALFORMED_FILE, "truncated");
    }
    assert_unloadable(&[&file[..], &[0]].concat(), LK_MALFORMED_FILE, "goes on");
}

#[test]
fn another_kind_of_file_is_refused() {
    let files = [
        libffm(&rows(8)).into_bytes(),
        vec![0; 64],
        vec![0xFF; 64],
        with_header(&[("{", "[")]),
        with_header(&[("[4,12]", "[4,8]")]),
        edited(|saved| saved.set("format", "pt")),
        edited(|saved| saved.metadata.clear()),
    ];
    files.iter().for_each(|file| assert_unloadable(file, LK_MALFORMED_FILE, "no FFM model"));
    let load = |path| Machine::try_load(c_path(in_project(path)).as_ptr()).0;
    assert_status(load("tests/vectors/mlnet.safetensors"), LK_MALFORMED_FILE, "no FFM model");
    assert_status(load("tests/vectors"), LK_IO_FAILED, "directory");
    assert_status(load("tests/vectors/missing"), LK_IO_FAILED, "missing: No such file");
}

#[test]
fn a_later_version_is_unsupported_whatever_else_it_changes() {
    let file = edited(|saved| {
        saved.set("format_version", "4");
        saved.metadata.remove("seed");
        saved.tensors.remove("linear");
    });
    assert_unloadable(&file, LK_UNSUPPORTED, "`format_version` is 4; it must be at most 3");
}

#[test]
fn a_missing_or_bad_setting_is_refused_by_name() {
    let assert_refused =
        |key: &str, file: Vec<u8>| assert_unloadable(&file, LK_MALFORMED_FILE, &format!("`{key}`"));
    for key in Saved::parse(&clean()).metadata.keys() {
        if key != "unseen_in_norm" {
            assert_refused(key, edited(|saved| _ = saved.metadata.remove(key)));
        }
        for text in ["", "many", "-1", "NaN", "inf"] {
            assert_refused(key, edited(|saved| saved.set(key, text)));
        }
    }
    for key in
        ["format_version", "latent_dim", "epochs", "epochs_fitted", "learning_rate", "min_count"]
    {
        assert_refused(key, edited(|saved| saved.set(key, "0")));
    }
}

#[test]
fn a_model_may_have_had_more_epochs_than_one_fit_has() {
    assert_eq!(Machine::load(edited(|saved| saved.set("epochs_fitted", "7"))).sizes()[2], 7);
}

#[test]
fn bad_tensors_are_refused() {
    fn zeros(shape: &[usize]) -> Recorded {
        let bytes = vec![0; 4 * shape.iter().product::<usize>()];
        Recorded { dtype: Dtype::F32, shape: shape.to_vec(), bytes }
    }
    let faults: &[Fault<Saved>] = &[
        ("`bias` is unknown", |saved| _ = saved.tensors.insert("bias".into(), zeros(&[1]))),
        ("`intercept` is missing", |saved| _ = saved.tensors.remove("intercept")),
        ("`intercept` is unknown", |saved| saved.set("format_version", "1")),
        ("`intercept` is F32 [1]", |saved| saved.tensor("intercept").shape = vec![1]),
        ("not finite", |saved| set_last(saved.tensor("intercept"), f32::NAN)),
        ("`features` is missing", |saved| _ = saved.tensors.remove("features")),
        ("`linear` is missing", |saved| _ = saved.tensors.remove("linear")),
        ("`latent` is missing", |saved| _ = saved.tensors.remove("latent")),
        ("`features` is I32", |saved| saved.tensor("features").dtype = Dtype::I32),
        ("`latent` is U32", |saved| saved.tensor("latent").dtype = Dtype::U32),
        ("`features` is U32 [2, 1]", |saved| saved.tensor("features").shape = vec![2, 1]),
        ("`linear` is F32 [3]", |saved| *saved.tensor("linear") = zeros(&[3])),
        ("`latent` is F32 [2, 6]", |saved| saved.tensor("latent").shape = vec![2, 6]),
        ("`latent` is F32 [1, 4, 3]", |saved| saved.tensor("latent").shape = vec![1, 4, 3]),
        ("`latent` is F32 [2, 0, 3]", |saved| *saved.tensor("latent") = zeros(&[2, 0, 3])),
        ("`latent` is F32 [2, 2, 3]", |saved| saved.set("latent_dim", "4")),
        ("feature 5 has two rows", |saved| saved.tensor("features").bytes = [5, 0, 0, 0].repeat(2)),
        ("not finite", |saved| set_last(saved.tensor("linear"), f32::INFINITY)),
        ("not finite", |saved| set_last(saved.tensor("latent"), f32::NAN)),
    ];
    for (words, spoil) in faults {
        assert_unloadable(&edited(spoil), LK_MALFORMED_FILE, words);
    }
}

#[test]
fn an_offset_or_a_scale_that_no_fit_can_have_is_refused() {
    for (objective, key, texts) in [
        ("regression", "label_scale", &["0", "-1", "NaN", "inf"][..]),
        ("regression", "label_offset", &["NaN", "-inf"]),
        ("classification", "label_scale", &["2"]),
        ("classification", "label_offset", &["0.5"]),
    ] {
        for text in texts {
            let file = edited(|saved| {
                saved.set("objective", objective);
                saved.set(key, text);
            });
            assert_unloadable(&file, LK_MALFORMED_FILE, &format!("`{key}` is {text}"));
        }
    }
}

#[test]
fn bad_sums_and_attachments_are_refused() {
    fn attach(saved: &mut Saved, dtype: Dtype, shape: &[usize]) {
        let attachment = Recorded { dtype, shape: shape.to_vec(), bytes: vec![7; 4] };
        saved.tensors.insert("attachment".into(), attachment);
    }
    let faults: &[Fault<Saved>] = &[
        ("`intercept_sum` is missing", |saved| _ = saved.tensors.remove("intercept_sum")),
        ("`linear_sums` is missing", |saved| _ = saved.tensors.remove("linear_sums")),
        ("`intercept_sum` is unknown", |saved| _ = saved.tensors.remove("latent_sums")),
        ("`intercept_sum` is unknown", |saved| saved.set("format_version", "2")),
        ("`latent_sums` is F32 [4]", |saved| saved.tensor("latent_sums").shape = vec![4]),
        ("`linear_sums` is U32", |saved| saved.tensor("linear_sums").dtype = Dtype::U32),
        ("`attachment` is F32 [1]", |saved| attach(saved, Dtype::F32, &[1])),
        ("`attachment` is U8 [2, 2]", |saved| attach(saved, Dtype::U8, &[2, 2])),
        ("`attachment` is unknown", |saved| {
            attach(saved, Dtype::U8, &[4]);
            saved.set("format_version", "2");
        }),
    ];
    let checkpoint = fitted().checkpoint();
    for (words, spoil) in faults {
        let mut saved = Saved::parse(&checkpoint);
        spoil(&mut saved);
        assert_unloadable(&saved.bytes(), LK_MALFORMED_FILE, words);
    }
    for name in ["intercept_sum", "linear_sums", "latent_sums"] {
        for sum in [0.99, -1.0, f32::NAN, f32::INFINITY] {
            let mut saved = Saved::parse(&checkpoint);
            set_last(saved.tensor(name), sum);
            assert_unloadable(&saved.bytes(), LK_MALFORMED_FILE, "one of AdaGrad's sums");
        }
    }
    assert_unloadable(&checkpoint[..checkpoint.len() - 1], LK_MALFORMED_FILE, "truncated");
}

#[test]
fn a_huge_promise_is_refused_without_the_memory_for_it() {
    for k in [1u64 << 20, 1 << 40] {
        let file = TextFile::new(with_header(&[
            ("[2]", &format!("[{k}]")),
            ("[2,2,3]", &format!("[{k},2,3]")),
            ("[4,12]", &format!("[4,{}]", 4 + 4 * k)),
            ("[12,20]", &format!("[{},{}]", 4 + 4 * k, 4 + 8 * k)),
            ("[20,68]", &format!("[{},{}]", 4 + 8 * k, 4 + 32 * k)),
        ]));
        let peak = peak_bytes(|| {
            assert_status(Machine::try_load(file.ptr()).0, LK_MALFORMED_FILE, "truncated")
        });
        assert!(peak < 1 << 20, "{peak} bytes for {k} features");
    }
}
