//! The host that a URL or an address names, in one canonical form.

use std::net::IpAddr;

use url::Host;

use crate::paths::HOLE;

/// Lower case, punycode, no trailing dot, and addresses as their usual digits. `None` if it cannot be worked out.
pub fn host_of(address: &str) -> Option<String> {
    let address = address.trim();
    let rest = scheme_of(address).and_then(|scheme| address.get(scheme.len() + 1..)).unwrap_or(address);
    let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next()?;
    // Browsers end the host at a backslash and curl does not, so there is no one answer.
    if authority.contains('\\') {
        return None;
    }
    let host = authority.rsplit('@').next()?;
    let parsed = match (host.parse(), host.find(']')) {
        (Ok(IpAddr::V6(bare)), _) => Host::Ipv6(bare),
        (_, Some(end)) => Host::parse(host.get(..=end)?).ok()?,
        _ => Host::parse(host.split(':').next().filter(|name| !name.contains([HOLE, '{', ',']))?).ok()?,
    };
    Some(match parsed {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv4(address) => address.to_string(),
        Host::Ipv6(address) => address.to_canonical().to_string(),
    })
}

/// The scheme of `scheme://…`. Clients also take `http:/host` and `http:host`.
pub fn scheme_of(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once(':')?;
    let well_formed =
        !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let lenient = || ["http", "https", "file"].iter().any(|known| known.eq_ignore_ascii_case(scheme));
    (well_formed && (rest.starts_with("//") || lenient())).then_some(scheme)
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// The path of a `file:` URL.
pub fn file_path_of(url: &str) -> Option<String> {
    let scheme = scheme_of(url).filter(|scheme| scheme.eq_ignore_ascii_case("file"))?;
    let decoded = url::Url::parse(url).ok().filter(|_| !url.contains(HOLE)).and_then(|url| url.to_file_path().ok());
    let raw = || url.get(scheme.len() + 1..).map(|path| path.strip_prefix("//").unwrap_or(path).to_owned());
    decoded.map(|path| path.to_string_lossy().into_owned()).or_else(raw)
}

pub fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.ends_with(".localhost")
        || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

/// Whether a cloud's instance metadata service may answer there.
pub fn is_metadata(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_link_local() || address.octets() == [100, 100, 100, 200],
        Ok(IpAddr::V6(address)) => address.is_unicast_link_local() || address.segments().starts_with(&[0xfd00, 0xec2]),
        Err(_) => matches!(host, "metadata" | "metadata.google.internal" | "metadata.goog" | "instance-data"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_host_gives_one_form() {
        let cases = [
            ("https://good.example@EVIL.example.:8443/x", Some("evil.example")),
            ("evil.example/path?to=good.example", Some("evil.example")),
            ("https://evil.example#@good.example", Some("evil.example")),
            ("git@git.example:team/app.git", Some("git.example")),
            ("postgres://app:\0@DB.example/app", Some("db.example")),
            ("http://bücher.example", Some("xn--bcher-kva.example")),
            ("http:/2130706433", Some("127.0.0.1")),
            ("http://0x7f.1", Some("127.0.0.1")),
            ("http://[::ffff:7f00:1]:80", Some("127.0.0.1")),
            ("::1", Some("::1")),
            ("localhost:\0/x", Some("localhost")),
            ("https://\0.example", None),
            ("https://good.example\\@evil.example", None),
        ];
        for (address, host) in cases {
            assert_eq!(host_of(address).as_deref(), host, "{address}");
        }
    }
}
