//! Tools that encode or encrypt, and that make keys.

use crate::model::effect::Change;
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;

/// Only its name tells what an encrypted file holds.
const DECRYPTS_SECRETS: &str = "*secret*|*.env*|*password*|*credential* -d|--decrypt !-o|--output";

pub const PROGRAMS: &[Program] = &[
    filter("base64 base32 basenc")
        .values("-w -b --wrap --break")
        .options(&[("-o --output", Saved)])
        .forms(&[("-d|-D|--decode", Decodes)]),
    program("xxd").values("-c -g -l -s -o -n -cols -len").operands(&[Input, Saved]).forms(&[("-r", Decodes)]),
    filter("uudecode").forms(&[("", Decodes)]),
    program("openssl")
        .word_options()
        .values("-subj -pass -passin -passout -k -K -iv -days -newkey -servername -addext -pkeyopt -algorithm")
        .options(&[
            ("-in", Input),
            ("-key -inkey -signkey -sign -CA -CAkey -CAfile -cert -certfile -config -extfile -kfile", Used),
            ("-connect", Address),
        ])
        .operands(&[Data])
        .forms(&[
            ("s_client", Downloads),
            ("-d", Decodes),
            ("-pubout|-pubin|-nokeys", Summarises),
            ("-noout !-text", Summarises),
            ("x509|req|crl|verify|dgst|md5|sha*|rand|gen*", Summarises),
        ])
        .also(openssl_files),
    program("gpg")
        .gnu()
        .switches("--export")
        .values("-r -u --recipient --local-user --passphrase --homedir --keyserver --pinentry-mode --default-key")
        .options(&[("-o --output", Saved), ("--passphrase-file", Used)])
        .operands(&[Input])
        .forms(&[
            ("--export-secret-keys|--export-secret-subkeys", PrintsCredential),
            ("--delete-secret-keys|--delete-secret-and-public-key", Operation(Rule::SecretWrite)),
            ("--export|--import|--verify|--list-keys|--list-secret-keys|--detach-sign|-b|-k|-K", Summarises),
            (DECRYPTS_SECRETS, PrintsCredential),
            ("-d|--decrypt", Decodes),
        ]),
    program("age")
        .values("-r --recipient")
        .options(&[("-o --output", Saved), ("-i -R --identity", Used)])
        .operands(&[Input])
        .forms(&[(DECRYPTS_SECRETS, PrintsCredential), ("-d|--decrypt", Decodes)]),
    program("ssh-keygen")
        .options(&[("-s", Used)])
        .values("-f -t -b -C -N -P -F -R -E -m -a -I -n -V -Y -O")
        .by(ssh_keygen),
    program("ssh-add keytool mkcert").operands(&[Named]).output(Summary),
];

/// A key that openssl makes is new, so only one that is already there can be lost.
fn openssl_files(call: &mut Call<'_, '_>) {
    let outputs = call.arguments.unlisted_values("-out -keyout");
    for path in &outputs {
        write_key(call, path);
    }
    // Converting a key into another key file is using it; encoding any file is copying it.
    if !outputs.is_empty() && lists("rsa ec pkey pkcs8 pkcs12", call.arguments.operand(0)) {
        call.input = Some(Text::unknown());
    } else if let (Some(path), Some(content)) = (outputs.first(), call.input.clone()) {
        let written = call.locate(path).location.real;
        call.trace().fill(&written, &content.scrambled(), false);
    }
}

fn write_key(call: &mut Call<'_, '_>, path: &Text) {
    let change = if call.locate(path).location.exists() { Change::Content } else { Change::Create };
    call.write(path, change, Kind::File);
}

fn ssh_keygen(call: &mut Call<'_, '_>) {
    let home = call.trace().workspace.home.written.clone();
    let usual = || {
        let kind = call.arguments.value("-t").filter(|_| !call.has("-A -F -R -s"))?;
        Some(kind.with(paths::join(&home, &format!(".ssh/id_{}", &*kind))))
    };
    let Some(file) = call.arguments.value("-f").or_else(usual) else { return };

    if call.has("-l -y -e -i -F -L -B -Y -r") { _ = call.read(&file) } else { write_key(call, &file) }
}
