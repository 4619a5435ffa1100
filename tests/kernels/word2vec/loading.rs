//! Reading vector files.

use std::fs::File;
use std::io::Read;
use std::ptr::{null, null_mut};

use flate2::read::GzDecoder;
use lanekit::ffi::lanekit::{LK_IO_FAILED, LK_MALFORMED_FILE, LkStatus};
use lanekit::ffi::word2vec::*;
use lanekit::ffi::word2vec::{
    LK_WORD2VEC_BINARY as BINARY, LK_WORD2VEC_HEADERLESS as HEADERLESS, LK_WORD2VEC_TEXT as TEXT,
};

use super::callbacks::Source;
use super::owned::{Embedding, FORMATS, binary_file, numbered_words};
use crate::common::vectors;
use crate::support::heap::peak_bytes;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, bits, c_path, filled_pipe, floats, gzipped,
    last_error,
};

const WORDS: [&str; 3] = ["the", "東京", "naïve"];
const VALUES: [f32; 6] = [1.0, -0.5, 1e-5, 250.0, 0.125, 3.0];
const HEADER: &str = "3 2\n";
const LINES: &str = "the 1.0 -0.5\n東京 1e-05 250.0\nnaïve 0.125 3\n";

fn clean() -> (Vec<String>, Vec<u32>) {
    (WORDS.map(String::from).into(), bits(&VALUES))
}

fn clean_file(format: LkWord2VecFormat) -> Vec<u8> {
    match format {
        TEXT => [HEADER, LINES].concat().into(),
        BINARY => binary_file(&WORDS, &VALUES),
        _ => LINES.into(),
    }
}

/// [`clean_file`] with another first line.
fn with_header(header: &str, format: LkWord2VecFormat) -> Vec<u8> {
    [header.as_bytes(), b"\n", &clean_file(format)[HEADER.len()..]].concat()
}

fn status_of(content: impl AsRef<[u8]>, format: LkWord2VecFormat) -> LkStatus {
    Embedding::try_load(TextFile::new(content).ptr(), format).0
}

#[track_caller]
pub fn assert_malformed(content: impl AsRef<[u8]>, format: LkWord2VecFormat, words: &str) {
    let status = status_of(&content, format);
    assert_eq!(status, LK_MALFORMED_FILE, "{} as {format:?}", content.as_ref().escape_ascii());
    assert_status(status, LK_MALFORMED_FILE, words);
}

#[test]
fn the_recorded_files_load_and_are_written_again() {
    let case = &vectors::of_function("word2vec", "save_word2vec_format")[0];
    let words = serde_json::from_value(case.metadata["words"].clone()).unwrap();
    let want = (words, bits(&case.array("vectors")));
    let [text, binary] = ["text", "binary"].map(|name| case.array::<u8>(name));
    for (file, format) in [(&text, TEXT), (&binary, BINARY)] {
        let model = Embedding::load(file, format);
        assert_eq!(model.content(), want);
        assert_eq!(model.saved(BINARY), binary);
        assert_eq!(Embedding::load(model.saved(TEXT), TEXT).content(), want);
    }
    assert_malformed(&text, BINARY, "");
    assert_malformed(&binary, TEXT, "line 2:");
    assert_malformed(&text, HEADERLESS, "line 2:");
}

#[test]
fn every_spelling_of_a_text_file_loads() {
    let spellings: [fn(&str) -> String; 13] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace(' ', "\t"),
        |text| text.replace(" 1.0", "\t1.0").replace(" 1e", "\t1e").replace(" 3\n", "\t3\n"),
        |text| text.replace('\n', " \n"),
        |text| text.replace('\n', " \t \r\n"),
        |text| format!("\n{}", text.replace('\n', "\n\n \t\r\n")),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}\r\n{} ", text.trim_end().replace('\n', " \r\n\r\n")),
        |text| text.replace("1.0", "+1.").replace("-0.5", "-.50000000000000000000000001"),
        |text| text.replace("1e-05", "0.000010").replace("250.0", "2.5E+002"),
    ];
    for format in [TEXT, HEADERLESS] {
        for respell in spellings {
            let text = respell(str::from_utf8(&clean_file(format)).unwrap());
            assert_eq!(Embedding::load(&text, format).content(), clean(), "{text:?}");
        }
    }
}

#[test]
fn a_binary_file_may_have_line_feeds_between_its_words() {
    for (gap, end) in [("\n", ""), ("", "\n"), ("\n\n", "\n\n")] {
        let file = [binary_file(&WORDS.map(|word| format!("{gap}{word}")), &VALUES), end.into()];
        assert_eq!(Embedding::load(file.concat(), BINARY).content(), clean());
    }
}

#[test]
fn a_pipe_loads() {
    for format in FORMATS {
        let (_pipe, path) = filled_pipe(clean_file(format));
        let model = Embedding::accepted(Embedding::try_load(path.as_ptr(), format));
        assert_eq!(model.content(), clean());
    }
}

#[test]
fn the_first_of_two_equal_words_wins() {
    let lines = "a 1\nb 2\na 3\nc 4\nc 5\n";
    let binary = binary_file(&["a", "b", "a", "c", "c"], &[1.0, 2.0, 3.0, 4.0, 5.0]);
    for (file, format) in [format!("5 1\n{lines}").into(), binary, lines.into()].iter().zip(FORMATS)
    {
        let model = Embedding::load(file, format);
        assert_eq!(model.saved(BINARY), binary_file(&["a", "b", "c"], &[1.0, 2.0, 4.0]));
        assert_eq!(["a", "b", "c"].map(|text| model.find(text)), [0, 1, 2]);
    }
}

#[test]
fn a_bad_line_is_refused_by_its_number() {
    let lines: [(&[u8], &str); 15] = [
        (b"word", "number"),
        (b"word 1.0", "number"),
        (b"word 1.0 2.0 3.0", "number"),
        (b"joined 1.0 2.0 lines 1.0 2.0", "lines"),
        (b"word 1.0 two", "two"),
        (b"word 0.5, 1.0 2.0", "0.5,"),
        ("word −0.5 1.0 2.0".as_bytes(), "−0.5"),
        (b" word 1.0 2.0", "word"),
        (b"word 1,5 2,5", "1,5"),
        (b"word 1.0 2.0x", "2.0x"),
        (b"word 1.0 -", "number"),
        (b"word 1.0 1e50", "1e50"),
        (b"word 1.0 9999999999999999999999999999999999999999.", "9."),
        (b"caf\xE9 1.0 2.0", "UTF-8"),
        (b"wo\0rd 1.0 2.0", ""),
    ];
    for (line, cause) in lines {
        for (format, first) in [(TEXT, "3 2\r\n"), (HEADERLESS, "\n")] {
            let file = [first.as_bytes(), b"a 1.0 2.0\r\n\n", line, b"\nb 1.0 2.0\n"].concat();
            assert_malformed(file, format, "line 4:");
            assert!(last_error().contains(cause), "{} lacks {cause}", last_error());
        }
    }
}

#[test]
fn a_letter_that_was_cut_is_spelt_out_and_so_loses_no_word() {
    let long = "a".repeat(98);
    let whole = ["東京", "東西", &format!("{long}é"), "a東"];
    let cut = whole.map(|word| &word.as_bytes()[..word.len() - 1]);
    let words = [r"東\xe4\xba", r"東\xe8\xa5", &format!(r"{long}\xc3"), r"a\xe6\x9d"];
    let want = (words.map(String::from).into(), bits(&[1.0; 4]));
    let lines = cut.map(|word| [word, b" 1\n"].concat()).concat();
    assert_eq!(Embedding::load(lines, HEADERLESS).content(), want);
    assert_eq!(Embedding::load(binary_file(&cut, &[1.0; 4]), BINARY).content(), want);
}

#[test]
fn gzip_is_read_and_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors.gz");
    for format in FORMATS {
        let (plain, mut written) = (clean_file(format), Vec::new());
        let in_two_members = [gzipped(&plain[..7]), gzipped(&plain[7..])].concat();
        let model = Embedding::load(&in_two_members, format);
        assert_eq!(model.content(), clean());
        assert_malformed(&in_two_members[..in_two_members.len() - 1], format, "gzip data is cut");

        assert_ok(model.save(&path, format));
        GzDecoder::new(File::open(&path).unwrap()).read_to_end(&mut written).unwrap();
        assert_eq!(written, model.saved(format));
        // 0.1.0 compressed nothing, whatever the name.
        std::fs::write(&path, plain).unwrap();
        let loaded = Embedding::accepted(Embedding::try_load(c_path(&path).as_ptr(), format));
        assert_eq!(loaded.content(), clean());
    }
}

#[test]
fn gzip_may_be_padded_with_zeros_but_with_nothing_else() {
    let plain = clean_file(TEXT);
    for zeros in [1, 512, 100_000].map(|len| vec![0; len]) {
        let file = [gzipped(&plain[..7]), zeros.clone(), gzipped(&plain[7..]), zeros].concat();
        assert_eq!(Embedding::load(&file, TEXT).content(), clean());
        assert_malformed([&file[..], b"x"].concat(), TEXT, "gzip data is cut or damaged");
    }
}

#[test]
fn a_large_file_takes_little_more_memory_than_its_vectors() {
    let values = floats(1, 1025 * 1024);
    let file = TextFile::new(binary_file(&numbered_words(1025), &values));
    let peak = peak_bytes(|| assert_ok(Embedding::try_load(file.ptr(), BINARY).0));
    assert!(peak < size_of_val(&values[..]) * 9 / 8, "{peak} bytes");
}

#[test]
fn a_bad_binary_word_is_refused_by_its_number() {
    for (word, cause) in [(&b"caf\xE9"[..], "UTF-8"), (b"wo\0rd", "")] {
        assert_malformed(binary_file(&[&b"a"[..], word, b"b"], &VALUES), BINARY, "word 2:");
        assert!(last_error().contains(cause), "{} lacks {cause}", last_error());
    }
    let file = binary_file(&["a", "b", "a_word_that_fills_the_file"], &VALUES);
    assert_malformed(&file[..file.len() - 1], BINARY, "word 3:");
}

#[test]
fn a_bad_header_is_refused() {
    for format in [TEXT, BINARY] {
        for header in ["3", "3 2 1", "three 2", "3 2.0", "-3 2", "3 0", "3 65537", "the 1.0 -0.5"] {
            assert_malformed(with_header(header, format), format, "line 1:");
        }
        assert_malformed("0 2\n", format, "");
    }
    assert_malformed(with_header("2 2", TEXT), TEXT, "line 4:");
    assert_malformed(with_header("2 2", BINARY), BINARY, "word 3:");
    assert_malformed(with_header("4 2", TEXT), TEXT, "4");
    assert_malformed(with_header("4 2", BINARY), BINARY, "4");
}

#[test]
fn a_file_without_words_is_refused() {
    for format in FORMATS {
        for empty in ["", "\u{feff}", "\n \r\n"] {
            assert_malformed(empty, format, "");
        }
    }
    assert_malformed("\nword\nother\n", HEADERLESS, "line 2:");
}

#[test]
fn a_vector_is_as_large_as_65536() {
    let line = |size| format!("a{}\n", " 1".repeat(size));
    let model = Embedding::load(line(65_536), HEADERLESS);
    for format in FORMATS {
        assert!(Embedding::load(model.saved(format), format).vectors() == [vec![1.0; 65_536]]);
    }
    for (file, format) in [
        (line(65_537).into(), HEADERLESS),
        (format!("1 65537\n{}", line(65_537)).into(), TEXT),
        (binary_file(&["a"], &vec![1.0; 65_537]), BINARY),
    ] {
        assert_status(status_of(file, format), LK_MALFORMED_FILE, "line 1:");
    }
}

#[test]
fn every_truncation_is_refused() {
    // The last number has one digit, so only the final newline can go.
    for (format, spare) in [(TEXT, 1), (BINARY, 0)] {
        let file = clean_file(format);
        for len in 0..file.len() - spare {
            assert_malformed(&file[..len], format, "");
            let (_pipe, path) = filled_pipe(&file[..len]);
            assert_status(Embedding::try_load(path.as_ptr(), format).0, LK_MALFORMED_FILE, "");
        }
    }
}

#[test]
fn the_shortest_files_keep_their_promise() {
    assert_eq!(Embedding::load("2 2\na 1 2\nb 3 4", TEXT).vectors(), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(Embedding::of(&["a", "b"], &[1.0, 2.0]).vectors(), [[1.0], [2.0]]);
}

#[test]
fn a_huge_promise_is_refused_without_the_memory_for_it() {
    let counts = ["100", "30000000", "4294967295", "4294967299", "9223372036854775808"];
    for count in counts.into_iter().chain(["18446744073709551615", "18446744073709551619"]) {
        for (size, format) in [(2, TEXT), (2, BINARY), (65_536, TEXT), (65_536, BINARY)] {
            let file = with_header(&format!("{count} {size}"), format);
            let (_pipe, path) = filled_pipe(&file);
            let peak = peak_bytes(|| {
                assert_malformed(&file, format, "line 1:");
                assert_status(Embedding::try_load(path.as_ptr(), format).0, LK_MALFORMED_FILE, "");
            });
            assert!(peak < 4 << 20, "{peak} bytes for {count} words of {size}");
        }
    }
}

#[test]
fn a_loaded_model_cannot_be_trained() {
    let model = Embedding::load(LINES, HEADERLESS);
    assert_invalid(model.train(TextFile::new("the naïve").ptr()), "`model`");
    assert_invalid(Source::lines("the naïve").train(&model), "`model`");
    assert!(model.losses().is_empty() && model.content() == clean());
}

#[test]
fn bad_arguments_are_refused() {
    let (file, root) = (TextFile::new(clean_file(TEXT)), tempfile::tempdir().unwrap());
    let load = |path, format| Embedding::try_load(path, format).0;
    let [missing, directory] = ["missing", ""].map(|name| c_path(root.path().join(name)));
    for format in FORMATS {
        assert_invalid(load(null(), format), "`path`");
        assert_status(load(directory.as_ptr(), format), LK_IO_FAILED, "directory");
        assert_status(load(missing.as_ptr(), format), LK_IO_FAILED, "No such file");
        assert!(last_error().contains(missing.to_str().unwrap()));
    }
    assert_invalid(load(file.ptr(), LkWord2VecFormat(4)), "`format` is 4");
    assert_invalid(load(file.ptr(), LkWord2VecFormat(-1)), "`format` is -1");
    assert_invalid(unsafe { lk_word2vec_load(file.ptr(), TEXT, null_mut()) }, "`model`");
}
