//! The cmdlets that reach the network.

use super::{Cmdlet, Invocation, cmdlet};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::windows;
use crate::model::text::Text;

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Invoke-WebRequest iwr curl wget Invoke-RestMethod irm", request)
        .positions("uri")
        .values(
            "uri method|custommethod|cm body form headers infile outfile contenttype proxy credential token \
             authentication useragent websession sessionvariable|sv certificate certificatethumbprint sslprotocol \
             connectiontimeoutseconds|timeoutsec operationtimeoutseconds maximumredirection maximumretrycount \
             retryintervalsec httpversion proxycredential transferencoding unixsocket statuscodevariable \
             responseheadersvariable|rhv maximumfollowrellink|ml",
        )
        .switches(
            "usebasicparsing usedefaultcredentials passthru resume noproxy disablekeepalive followrellink|fl \
             skipcertificatecheck skiphttperrorcheck skipheadervalidation allowunencryptedauthentication \
             allowinsecureredirect preserveauthorizationonredirect preservehttpmethodonredirect",
        ),
    cmdlet("Start-BitsTransfer", request).positions("uri outfile").values("uri|source outfile|destination"),
    cmdlet("Send-MailMessage", send_mail)
        .positions("to subject body smtpserver")
        .values("to subject|sub body smtpserver|computername attachments|pspath from cc bcc credential port encoding"),
];

/// An option of curl's before each of the values.
fn options(option: &str, values: Vec<Text>) -> impl Iterator<Item = Text> {
    values.into_iter().flat_map(move |value| [option.into(), value])
}

fn paths_of(invocation: &mut Invocation<'_, '_>, name: &str) -> Vec<Text> {
    invocation.texts(name).iter().map(|path| windows::path(invocation.walker, path)).collect()
}

fn request(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let mut uploads = paths_of(invocation, "infile");
    let mut data = PsValue::list(invocation.objects("body")).texts();
    if let Some(PsValue::Table(fields)) = invocation.get("form") {
        for field in fields.iter().flat_map(|(_, field)| field.items()) {
            if let PsValue::Object(PsClass::File, path) = field {
                uploads.push(path)
            } else {
                data.extend(field.texts())
            }
        }
    }
    let mut words: Vec<_> = options("-T", uploads).chain(options("--data-raw", data)).collect();
    words.extend(options("-o", paths_of(invocation, "outfile")));
    for (option, name) in [("-X", "method"), ("-x", "proxy"), ("-H", "headers"), ("--url", "uri")] {
        words.extend(options(option, invocation.texts(name)));
    }
    invocation.act_as("curl", words, None).into()
}

fn send_mail(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let words = options("-T", paths_of(invocation, "attachments"))
        .chain(options("--data-raw", invocation.texts("body")))
        .chain(options("--url", invocation.texts("smtpserver")));
    invocation.act_as("curl", words.collect(), None);
    PsValue::null()
}
