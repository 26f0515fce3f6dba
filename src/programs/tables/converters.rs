//! Programs that turn one file into another: video, pictures and documents.

use crate::model::effect::Change;
use crate::paths::Kind;
use crate::programs::machinery::table::*;

pub const PROGRAMS: &[Program] = &[
    program("ffmpeg avconv").word_options().options(&[("-i", Used)]).output(Summary).also(write_last),
    program("magick convert gm sox qpdf pdfunite pdftk ps2pdf ebook-convert wkhtmltopdf weasyprint cwebp")
        .word_options()
        .options(&[("-o", Written)])
        .output(Summary)
        .also(write_last),
    program("mogrify").word_options().output(Summary).also(write_last),
    filter("pandoc")
        .values("-f -t -r -w -V -M -c --from --to --variable --metadata --css --template --pdf-engine")
        .switches("--toc --table-of-contents")
        .options(&[("-o --output", Saved), ("-F --filter", Script)]),
];

/// The last word is the file that is made, if it reads as the name of one and another comes before it.
fn write_last(call: &mut Call<'_, '_>) {
    let has_input = call.has("-i") || call.arguments.operands.len() > 1 || call.name == "mogrify";
    let is_last = |file: &Text| call.words.last().is_some_and(|word| word.known == file.known);
    let is_file = |file: &Text| crate::paths::extension(file).is_some() && !file.contains(':');
    let only_looks = call.has("-o --check --show-npages") || lists("identify compare", call.arguments.operand(0));
    if let Some(file) = call.arguments.operands.last().filter(|file| is_last(file) && is_file(file)).cloned()
        && has_input
        && !only_looks
    {
        call.write(&file, if call.has("-n") { Change::Create } else { Change::Content }, Kind::File);
    }
}
