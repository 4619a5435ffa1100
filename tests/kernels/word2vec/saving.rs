//! Writing vector files.

use std::fs::{self, File, Permissions};
use std::io::read_to_string;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown, symlink};
use std::path::Path;
use std::ptr::null;

use lanekit::ffi::lanekit::{LK_IO_FAILED, LK_OK};
use lanekit::ffi::word2vec::*;
use tempfile::tempdir;

use super::callbacks::{Reply, Source};
use super::owned::{Embedding, FORMATS, binary_file, numbered_words, quick};
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_same_bits, assert_status, c_path, floats,
    in_fast_mode, last_error,
};

const SMALL: &str = "2 1\na 0.5\nb -1.25\n";

fn small() -> Embedding {
    Embedding::load(SMALL, LK_WORD2VEC_TEXT)
}

/// A model whose first word is `word`.
fn starting_with(word: &str) -> Embedding {
    Source::of([Reply::Words(vec!["last".into(), word.into()])]).model(&quick())
}

fn names_in(directory: impl AsRef<Path>) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names = Vec::from_iter(fs::read_dir(directory).unwrap().flat_map(name));
    names.sort();
    names
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o7777
}

/// Special floats, those whose bytes are white space, and `random` others.
fn awkward_floats(random: usize) -> Vec<f32> {
    let special =
        [0.0, 1e-45, f32::MIN_POSITIVE, 0.1, 1e7, 1e16, f32::MAX, f32::INFINITY, f32::NAN];
    let blank = b"\n\r \t".map(|byte| f32::from_le_bytes([byte; 4]));
    // Through a double, the decimal of this one is rounded twice, to its neighbour.
    let twice_rounded = 7.038_531e-26;
    let mut rng = fastrand::Rng::with_seed(1);
    let random = (0..random).map(|_| f32::from_bits(rng.u32(..)));
    let signed = special.into_iter().chain([twice_rounded]).flat_map(|value| [value, -value]);
    blank.into_iter().chain(signed).chain(random).collect()
}

fn check_round_trips(values: &[f32], size: usize) {
    let words = numbered_words(values.len() / size);
    let model = Embedding::of(&words, values);
    assert!(model.saved(LK_WORD2VEC_BINARY) == binary_file(&words, values));
    for format in FORMATS {
        let again = Embedding::load(model.saved(format), format);
        assert_eq!(again.words(), words);
        assert_same_bits(&again.vectors().concat(), values, format.0);
    }
}

#[test]
fn awkward_floats_come_back() {
    for size in [1, 3, 24] {
        check_round_trips(&awkward_floats(24), size);
    }
}

#[test]
fn subnormals_come_back_in_fast_mode() {
    let values = [1e-45, -3e-39, 1.0];
    in_fast_mode(|| check_round_trips(&values, 3));
}

/// Words and numbers then lie across the ends of the buffers.
#[test]
fn a_large_file_comes_back() {
    for size in [3, 300] {
        check_round_trips(&awkward_floats(60_000 - 24), size);
    }
}

#[test]
fn text_has_the_layout_of_gensim_and_the_shortest_decimals() {
    let values = Vec::from_iter(awkward_floats(200).into_iter().filter(|value| value.is_finite()));
    let model = Embedding::of(&["word"], &values);
    let [text, line] = [LK_WORD2VEC_TEXT, LK_WORD2VEC_HEADERLESS]
        .map(|format| String::from_utf8(model.saved(format)).unwrap());
    assert_eq!(text, format!("1 {}\n{line}", values.len()));
    let numbers = line.strip_prefix("word ").unwrap().strip_suffix('\n').unwrap().split(' ');
    let digits = |number: &str| {
        number.split('e').next().unwrap().replace(['-', '.'], "").trim_matches('0').len()
    };
    assert_eq!(numbers.clone().count(), values.len());
    for (number, value) in numbers.zip(values) {
        assert_eq!(number.parse::<f32>().unwrap().to_bits(), value.to_bits());
        assert_eq!(digits(number), digits(&format!("{value:e}")), "{number}");
    }
}

#[test]
fn awkward_words_come_back() {
    let longest = "x".repeat(65_535);
    let blank = ["a\tb", "\t", "\ta", "a\t", "\u{a0}", "a\u{3000}", "\u{85}", "\u{2028}", "\x0c"];
    for word in blank.into_iter().chain(["2", "nan", "#", "\"", "🐈", "a\u{feff}", &longest]) {
        let model = starting_with(word);
        for format in FORMATS {
            let again = Embedding::load(model.saved(format), format);
            assert_eq!(again.content(), model.content(), "{format:?}");
        }
    }
}

#[test]
fn words_with_spaces_come_back() {
    let words = ["route 66", "new york", " ", ". . .", "the", "a\rb", "a cat", "top 10 songs"];
    // Entries of the larger size are longer than one read.
    for size in [25, 20_000] {
        let model = Embedding::of(&words, &floats(1, size * words.len()));
        for format in FORMATS {
            let again = Embedding::load(model.saved(format), format);
            assert_eq!(again.words(), words);
            assert!(again.content() == model.content(), "{format:?}");
        }
    }
}

#[test]
fn a_binary_file_that_would_be_misread_is_not_written() {
    // The plain reading has the words "a" and "==c", and a tame float for each.
    let value = f32::from_le_bytes(*b"====");
    let model = Embedding::load(format!("a b {value:?}\nc 0.5"), LK_WORD2VEC_HEADERLESS);
    assert_invalid(model.save(TextFile::new("").path(), LK_WORD2VEC_BINARY), "\"a b\"");
}

/// A reader could take these for a gap and for a byte-order mark.
#[test]
fn no_word_is_lost_in_silence() {
    for word in ["", "\u{feff}", "\u{feff}a", "a\t1"] {
        let (model, file) = (starting_with(word), TextFile::new(""));
        for format in FORMATS {
            match model.save(file.path(), format) {
                LK_OK => {
                    let again = Embedding::accepted(Embedding::try_load(file.ptr(), format));
                    assert_eq!(again.words(), [word, "last"], "{format:?}");
                }
                status => assert_invalid(status, "word"),
            }
        }
    }
}

#[test]
fn a_word_that_would_corrupt_the_file_is_refused_by_name() {
    let directory = tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| directory.path().join(name));
    fs::write(&old, "as it was").unwrap();
    let text = [LK_WORD2VEC_TEXT, LK_WORD2VEC_HEADERLESS];
    let cases = ["new\nyork", " york", "york ", "york\n", "york 2.0"].map(|word| (word, &text[..]));
    for (word, formats) in cases.into_iter().chain([("\nyork", &FORMATS[..])]) {
        let words = ["a b", word, "c d"].map(Vec::from);
        let model = Source::of([Reply::Words(words.into())]).model(&quick());
        for &format in formats {
            assert_invalid(model.save(&old, format), "york");
            assert_invalid(model.save(&new, format), "york");
        }
    }
    assert_eq!(fs::read_to_string(old).unwrap(), "as it was");
    assert_eq!(names_in(&directory), ["old"]);
}

#[test]
fn an_old_file_is_replaced_whole_and_keeps_its_permissions() {
    let directory = tempdir().unwrap();
    // No longer name is possible.
    let name = "v".repeat(255);
    let (path, old) = (directory.path().join(&name), SMALL.repeat(3));
    for permissions in [0o600, 0o640, 0o666, 0o755] {
        fs::write(&path, &old).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(permissions)).unwrap();
        let reader = File::open(&path).unwrap();
        assert_ok(small().save(&path, LK_WORD2VEC_TEXT));
        assert_eq!(fs::read_to_string(&path).unwrap(), SMALL);
        assert_eq!(read_to_string(reader).unwrap(), old);
        assert_eq!((mode(&path), names_in(&directory)), (permissions, vec![name.clone()]));
    }
}

#[test]
fn an_old_file_keeps_its_owner_group_and_acl() {
    let file = TextFile::new("old");
    // Only root may give a file away. Anyone else checks the owner that it has.
    let _ = chown(file.path(), Some(1234), Some(5678));
    // Version 2, and then the tag, the permissions and the ID of each entry: user 42 may read.
    let entries = [[1, 6, -1], [2, 4, 42], [4, 0, -1], [16, 4, -1], [32, 0, -1]];
    let words =
        [2].into_iter().chain(entries.into_iter().flat_map(|[tag, may, id]| [may << 16 | tag, id]));
    let (name, acl) = (c"system.posix_acl_access".as_ptr(), Vec::<i32>::from_iter(words));
    let has_acl =
        unsafe { libc::setxattr(file.ptr(), name, acl.as_ptr().cast(), 4 * acl.len(), 0) } == 0;
    let access = || {
        let (metadata, mut found) = (fs::metadata(file.path()).unwrap(), vec![0i32; acl.len()]);
        unsafe { libc::getxattr(file.ptr(), name, found.as_mut_ptr().cast(), 4 * found.len()) };
        (metadata.uid(), metadata.gid(), metadata.mode(), found)
    };
    let before = access();
    assert_ok(small().save(file.path(), LK_WORD2VEC_TEXT));
    assert_eq!(access(), before);
    assert_eq!(before.3 == acl, has_acl);
}

#[test]
fn a_folder_that_takes_no_new_file_is_named() {
    // Not even root may add a file there.
    assert_status(
        small().save("/sys/vectors", LK_WORD2VEC_TEXT),
        LK_IO_FAILED,
        "its folder /sys takes no new file",
    );
}

#[test]
fn a_new_file_has_the_usual_permissions() {
    let directory = tempdir().unwrap();
    let [usual, saved] = ["usual", "saved"].map(|name| directory.path().join(name));
    File::create(&usual).unwrap();
    assert_ok(small().save(&saved, LK_WORD2VEC_TEXT));
    assert_eq!(mode(&saved), mode(&usual));
}

#[test]
fn symbolic_links_are_followed_and_kept() {
    for exists in [true, false] {
        let directory = tempdir().unwrap();
        let at = |name| directory.path().join(name);
        fs::create_dir(at("store")).unwrap();
        symlink("store/latest", at("link")).unwrap();
        symlink("vectors", at("store/latest")).unwrap();
        if exists {
            fs::write(at("store/vectors"), "old").unwrap();
        }
        assert_ok(small().save(at("link"), LK_WORD2VEC_TEXT));
        assert!(at("link").is_symlink() && at("store/latest").is_symlink(), "exists: {exists}");
        assert_eq!(fs::read_to_string(at("store/vectors")).unwrap(), SMALL);
        assert_eq!(names_in(&directory), ["link", "store"]);
        assert_eq!(names_in(at("store")), ["latest", "vectors"]);
    }
}

#[test]
fn an_open_descriptor_is_appended_to() {
    let log = TextFile::new("earlier\n");
    let open = File::options().append(true).open(log.path()).unwrap();
    assert_ok(small().save(format!("/proc/self/fd/{}", open.as_raw_fd()), LK_WORD2VEC_TEXT));
    assert_eq!(fs::read_to_string(log.path()).unwrap(), format!("earlier\n{SMALL}"));
}

#[test]
fn a_pipe_is_written_directly() {
    let directory = tempdir().unwrap();
    let fifo = directory.path().join("fifo");
    assert_eq!(unsafe { libc::mkfifo(c_path(&fifo).as_ptr(), 0o600) }, 0);
    let reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&fifo).unwrap();
    assert_invalid(starting_with("new\nyork").save(&fifo, LK_WORD2VEC_TEXT), "york");
    assert_ok(small().save(&fifo, LK_WORD2VEC_TEXT));
    assert_eq!(read_to_string(reader).unwrap(), SMALL);
    assert!(fs::metadata(fifo).unwrap().file_type().is_fifo());

    // As with `/dev/stdout`, the link to this pipe names no file.
    let (reader, writer) = std::io::pipe().unwrap();
    assert_ok(small().save(format!("/proc/self/fd/{}", writer.as_raw_fd()), LK_WORD2VEC_TEXT));
    drop(writer);
    assert_eq!(read_to_string(reader).unwrap(), SMALL);
}

#[test]
fn bad_arguments_are_refused() {
    let (model, directory) = (small(), tempdir().unwrap());
    let [path, inner, lost] =
        ["new", "inner", "missing/new"].map(|name| directory.path().join(name));
    fs::create_dir(&inner).unwrap();
    assert_status(model.save(&inner, LK_WORD2VEC_TEXT), LK_IO_FAILED, "directory");
    assert_status(model.save(&lost, LK_WORD2VEC_TEXT), LK_IO_FAILED, "No such file");
    assert!(last_error().contains(lost.to_str().unwrap()), "{}", last_error());
    assert_invalid(model.save(&path, LkWord2VecFormat(4)), "`format` is 4");
    assert_invalid(model.save(&path, LkWord2VecFormat(-1)), "`format` is -1");
    unsafe {
        assert_invalid(
            lk_word2vec_save(null(), c_path(path).as_ptr(), LK_WORD2VEC_TEXT),
            "`model`",
        );
        assert_invalid(lk_word2vec_save(model.0, null(), LK_WORD2VEC_TEXT), "`path`");
    }
    assert_eq!(names_in(&directory), ["inner"]);
}
