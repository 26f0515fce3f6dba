//! The token formats of widely used services: a prefix, then a body of some alphabet and length.
//!
//! Lengths are loose where a prefix is unmistakable, since services change them, and exact where it is not.

use std::ops::RangeInclusive;

use Alphabet::{Alnum, Base64, Dotted, Escaped, Hex, Padded, Unreserved, Upper, UrlSafe, Word};

pub struct Format {
    /// The name in the placeholder.
    pub kind: &'static str,
    pub prefixes: &'static [&'static str],
    pub alphabet: Alphabet,
    /// Of the body alone.
    pub length: RangeInclusive<usize>,
    /// How much of the token comes before the prefix, for services that put their mark in the middle.
    pub lead: usize,
}

#[derive(Clone, Copy)]
pub enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    Alnum,
    Word,
    UrlSafe,
    Dotted,
    /// All that a URL leaves unescaped.
    Unreserved,
    Base64,
    /// Base64 in a URL or a cookie.
    Escaped,
    /// Either kind of base64, with its padding.
    Padded,
}

impl Alphabet {
    pub fn has(self, byte: u8) -> bool {
        let alnum = byte.is_ascii_alphanumeric();
        match self {
            Hex => byte.is_ascii_hexdigit(),
            Upper => alnum && !byte.is_ascii_lowercase(),
            Alnum => alnum,
            Word => alnum || byte == b'_',
            UrlSafe => alnum || matches!(byte, b'_' | b'-'),
            Dotted => alnum || matches!(byte, b'_' | b'-' | b'.'),
            Unreserved => Dotted.has(byte) || byte == b'~',
            Escaped => Base64.has(byte) || byte == b'%',
            Base64 => super::is_base64(byte),
            Padded => Base64.has(byte) || UrlSafe.has(byte),
        }
    }
}

const fn format(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
) -> Format {
    Format { kind, prefixes, alphabet, length, lead: 0 }
}

impl Format {
    const fn after(self, lead: usize) -> Self {
        Self { lead, ..self }
    }
}

/// The longest prefix of a format that `token` starts with. It names the service, and is no secret.
pub fn prefix_of(token: &str) -> &'static str {
    let prefixes = FORMATS.iter().filter(|format| format.lead == 0).flat_map(|format| format.prefixes).copied();
    prefixes.filter(|prefix| token.starts_with(prefix)).max_by_key(|prefix| prefix.len()).unwrap_or_default()
}

/// Where two formats match the same text, the one whose prefix ends first names it.
pub static FORMATS: &[Format] = &[
    // Source hosts and CI
    format("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alnum, 30..=255),
    format("github-fine-grained-token", &["github_pat_"], Word, 50..=255),
    format("gitlab-token", &["glpat-"], Dotted, 20..=300),
    format("gitlab-deploy-token", &["gldt-"], UrlSafe, 20..=64),
    format("gitlab-runner-token", &["glrt-", "glrtr-", "GR1348941"], Dotted, 20..=300),
    format("gitlab-trigger-token", &["glptt-"], UrlSafe, 20..=64),
    format("gitlab-job-token", &["glcbt-"], Dotted, 20..=1024),
    format("gitlab-oauth-secret", &["gloas-"], UrlSafe, 32..=80),
    format("gitlab-agent-token", &["glagent-"], UrlSafe, 40..=80),
    format("gitlab-feed-token", &["glft-"], UrlSafe, 20..=80),
    format("gitlab-service-token", &["glsoat-", "glimt-", "glffct-", "glwt-"], UrlSafe, 20..=80),
    format("bitbucket-app-password", &["ATBB"], Alnum, 28..=40),
    format("bitbucket-token", &["BBDC-"], Base64, 40..=50),
    format("atlassian-token", &["ATATT3", "ATCTT3"], Padded, 100..=400),
    format("sourcegraph-token", &["sgp_"], Word, 40..=64),
    format("circleci-token", &["CCIPAT_", "CCIPRJ_"], Word, 40..=80),
    format(
        "buildkite-token",
        &["bkua_", "bkct_", "bkaa_", "bkaj_", "bkar_", "bkpt_", "bkpat_", "bkps_"],
        Dotted,
        40..=600,
    ),
    format("sonar-token", &["squ_", "sqp_", "sqa_"], Hex, 40..=40),
    format("sonar-cloud-token", &["sqco_"], Alnum, 59..=59),
    // Package registries
    format("npm-token", &["npm_"], Alnum, 36..=48),
    format("pypi-token", &["pypi-AgE"], UrlSafe, 50..=1024),
    format("rubygems-key", &["rubygems_"], Hex, 48..=48),
    format("crates-token", &["cio"], Alnum, 32..=32),
    format("nuget-key", &["oy2"], Alnum, 43..=43),
    format("clojars-token", &["CLOJARS_"], Hex, 60..=60),
    format("docker-token", &["dckr_pat_", "dckr_oat_"], UrlSafe, 24..=64),
    format("docker-swarm-token", &["SWMTKN-1-"], UrlSafe, 70..=82),
    format("artifactory-key", &["AKCp"], Alnum, 60..=80),
    format("artifactory-token", &["cmVmdGtu"], Alnum, 50..=64),
    format("jsr-token", &["jsrp_", "jsrw_"], Alnum, 30..=40),
    // Models
    format("anthropic-key", &["sk-ant-"], UrlSafe, 32..=200),
    format("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-service-"], UrlSafe, 32..=255),
    format("openrouter-key", &["sk-or-v1-"], Hex, 64..=64),
    format("langfuse-key", &["sk-lf-"], UrlSafe, 36..=36),
    format("minimax-key", &["sk-api-"], UrlSafe, 100..=140),
    format("api-key", &["sk-"], UrlSafe, 22..=255),
    format("api-key", &["sk_"], Alnum, 32..=100),
    format("gemini-key", &["AQ."], UrlSafe, 48..=56),
    format("wandb-key", &["wandb_v1_"], Word, 70..=90),
    format("runpod-key", &["rpa_"], Alnum, 40..=52),
    format("brave-search-key", &["BSA"], UrlSafe, 24..=40),
    format("huggingface-token", &["hf_", "api_org_"], Alnum, 34..=40),
    format("groq-key", &["gsk_"], Alnum, 48..=56),
    format("xai-key", &["xai-"], Alnum, 70..=90),
    format("perplexity-key", &["pplx-"], Alnum, 40..=56),
    format("replicate-token", &["r8_"], Alnum, 37..=40),
    format("cerebras-key", &["csk-"], Alnum, 40..=56),
    format("nvidia-key", &["nvapi-"], UrlSafe, 60..=80),
    format("together-key", &["tgp_v1_"], UrlSafe, 40..=50),
    format("pinecone-key", &["pcsk_"], Word, 50..=90),
    format("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], Word, 32..=48),
    format("tavily-key", &["tvly-"], UrlSafe, 32..=64),
    format("jina-key", &["jina_"], UrlSafe, 55..=64),
    format("firecrawl-key", &["fc-"], Hex, 32..=32),
    format("llamacloud-key", &["llx-"], Alnum, 44..=52),
    format("e2b-key", &["e2b_"], Hex, 40..=40),
    format("bedrock-key", &["ABSK"], Base64, 100..=300),
    format("bedrock-key", &["bedrock-api-key-"], Base64, 100..=4096),
    // Clouds and hosting
    format("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], Upper, 16..=16),
    format("aws-session-token", &["IQoJb3JpZ2lu", "FwoGZXIvYXdz"], Base64, 100..=4096),
    format("aws-appsync-key", &["da2-"], Alnum, 26..=26),
    format("amazon-mws-token", &["amzn.mws."], UrlSafe, 36..=36),
    format("google-api-key", &["AIza"], UrlSafe, 35..=35),
    format("google-oauth-secret", &["GOCSPX-"], UrlSafe, 28..=28),
    format("google-access-token", &["ya29."], Dotted, 40..=4096),
    format("google-refresh-token", &["1//0"], UrlSafe, 40..=200),
    format("firebase-server-key", &[":APA91b"], UrlSafe, 120..=200),
    format("azure-storage-key", &["AccountKey="], Base64, 80..=90),
    format("azure-access-key", &["SharedAccessKey="], Base64, 40..=48),
    format("azure-key", &["JQQJ99"], Alnum, 26..=30).after(52),
    format("azure-storage-key", &["+ASt", "ACDb"], Base64, 8..=8).after(76),
    format("entra-client-secret", &["7Q~", "8Q~"], Unreserved, 31..=34).after(3),
    format("url-signature", &["?sig=", "&sig=", ";sig=", "X-Amz-Signature="], Escaped, 43..=132),
    format("alibaba-access-key", &["LTAI"], Alnum, 12..=21),
    format("tencent-secret-id", &["AKID"], Alnum, 32..=32),
    format("yandex-key", &["AQVN"], UrlSafe, 35..=38),
    format("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64..=64),
    format("heroku-token", &["HRKU-"], UrlSafe, 36..=70),
    format("fly-token", &["fm2_", "fm1r_", "fm1a_"], Base64, 100..=2048),
    format("fly-access-token", &["fo1_"], UrlSafe, 43..=43),
    format("netlify-token", &["nfp_", "nfc_", "nfo_"], Alnum, 36..=40),
    format("vercel-token", &["vcp_", "vck_", "vca_", "vcr_", "vci_"], Alnum, 40..=70),
    format("vercel-blob-token", &["vercel_blob_rw_"], Word, 40..=64),
    format("render-key", &["rnd_"], Alnum, 28..=32),
    format("deno-token", &["ddp_", "ddo_"], Alnum, 36..=40),
    format("cloudflare-token", &["cfut_", "cfat_", "cfk_"], Alnum, 40..=56),
    format("openshift-token", &["sha256~"], UrlSafe, 43..=43),
    format("tailscale-key", &["tskey-"], UrlSafe, 30..=100),
    format("headscale-key", &["hskey-api-", "hskey-auth-"], UrlSafe, 77..=77),
    format("netbird-token", &["nbp_"], Alnum, 36..=36),
    format("pulumi-token", &["pul-"], Hex, 40..=40),
    format("terraform-token", &[".atlasv1."], UrlSafe, 60..=90),
    // Data
    format("supabase-token", &["sbp_", "sbp_oauth_"], Hex, 40..=40),
    format("supabase-secret-key", &["sb_secret_"], UrlSafe, 28..=48),
    format("convex-deploy-key", &["|eyJ2"], Base64, 32..=400),
    format("appwrite-key", &["standard_"], Hex, 256..=256),
    format("planetscale-token", &["pscale_tkn_", "pscale_oauth_"], UrlSafe, 32..=64),
    format("planetscale-password", &["pscale_pw_"], UrlSafe, 32..=64),
    format("neon-key", &["napi_"], Alnum, 60..=70),
    format("neon-password", &["npg_"], Alnum, 12..=16),
    format("aiven-password", &["AVNS_"], UrlSafe, 16..=24),
    format("databricks-token", &["dapi"], Hex, 32..=32),
    format("xata-key", &["xau_"], Alnum, 30..=40),
    format("mongodb-service-secret", &["mdb_sa_sk_"], UrlSafe, 36..=48),
    format("prefect-key", &["pnu_", "pnb_"], Alnum, 36..=36),
    format("elastic-cloud-key", &["essu_"], Padded, 60..=200),
    format("cockroach-cloud-key", &["CCDB1_"], Word, 63..=63),
    format("confluent-secret", &["cflt"], Base64, 50..=64),
    format("airtable-token", &["pat"], Dotted, 79..=79),
    format("alchemy-key", &[".alchemy.com/v2/"], UrlSafe, 20..=40),
    format("infura-key", &[".infura.io/v3/"], Hex, 32..=32),
    // Secret managers
    format("vault-token", &["hvs.", "hvb.", "hvr."], UrlSafe, 24..=400),
    format("vault-token", &[" s.", "\ns.", "\"s.", "=s."], Alnum, 24..=24),
    format("doppler-token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct.", "dp.scim.", "dp.audit."], Dotted, 40..=100),
    format("1password-token", &["ops_eyJ"], Padded, 100..=2048),
    format("1password-secret-key", &["A3-"], UrlSafe, 36..=37),
    format("age-secret-key", &["AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"], Upper, 58..=58),
    format("docker-config", &["eyJhdXRocyI6"], Base64, 40..=4096),
    // Payments and shops
    format("stripe-key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_"], Alnum, 20..=255),
    format("webhook-secret", &["whsec_"], Base64, 24..=100),
    format("square-token", &["sq0atp-"], UrlSafe, 22..=60),
    format("square-token", &["EAAA"], UrlSafe, 60..=60),
    format("square-secret", &["sq0csp-"], UrlSafe, 43..=60),
    format("paddle-key", &["pdl_live_apikey_", "pdl_sdbx_apikey_"], Word, 40..=64),
    format("flutterwave-key", &["FLWSECK-", "FLWSECK_TEST-"], UrlSafe, 32..=36),
    format("mercadopago-token", &["APP_USR-"], UrlSafe, 60..=80),
    format("plaid-token", &["access-production-", "access-development-"], UrlSafe, 36..=36),
    format("polar-token", &["polar_oat_", "polar_pat_", "polar_cs_"], Alnum, 40..=48),
    format("polar-token", &["polar_at_", "polar_rt_"], Word, 40..=48),
    format("shopify-token", &["shpat_", "shpca_", "shppa_"], Hex, 32..=32),
    format("shopify-secret", &["shpss_"], Hex, 32..=32),
    format("shippo-token", &["shippo_live_", "shippo_test_"], Hex, 40..=40),
    format("easypost-key", &["EZAK", "EZTK"], Alnum, 54..=54),
    format("duffel-token", &["duffel_live_", "duffel_test_"], UrlSafe, 43..=43),
    // Mail and chat
    format("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-"], UrlSafe, 24..=255),
    format("slack-app-token", &["xapp-"], UrlSafe, 40..=128),
    format("slack-cookie", &["xoxd-"], Escaped, 80..=400),
    format("slack-workflow-token", &["xwfp-"], UrlSafe, 50..=100),
    format("slack-webhook", &["hooks.slack.com/services/", "hooks.slack.com/triggers/"], Base64, 40..=80),
    format("slack-webhook", &["hooks.slack.com/workflows/"], Base64, 43..=100),
    format("teams-webhook", &["/IncomingWebhook/"], Padded, 32..=160),
    format("meta-token", &["EAA"], Alnum, 90..=600),
    format("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], Padded, 70..=100),
    format("zapier-webhook", &["hooks.zapier.com/hooks/catch/"], Padded, 14..=60),
    format("telegram-bot-token", &[":AA"], UrlSafe, 33..=33),
    format("matrix-token", &["syt_", "syr_"], Word, 30..=120),
    format("sendgrid-key", &["SG."], Dotted, 66..=66),
    format("mailgun-key", &["key-"], Hex, 32..=32),
    format("mailchimp-key", &["-us"], Hex, 1..=2).after(32),
    format("klaviyo-key", &["pk_"], Hex, 34..=34),
    format("brevo-key", &["xkeysib-", "xsmtpsib-"], UrlSafe, 81..=81),
    format("mailersend-token", &["mlsn."], Hex, 64..=64),
    format("resend-key", &["re_"], Word, 33..=33),
    // Monitoring
    format("sentry-token", &["sntrys_"], Padded, 60..=400),
    format("sentry-user-token", &["sntryu_", "sntrya_", "sntryi_", "sntrym_"], Hex, 64..=64),
    format("grafana-cloud-token", &["glc_"], Base64, 32..=400),
    format("grafana-service-token", &["glsa_"], Word, 41..=41),
    format("grafana-key", &["eyJrIjoi"], Base64, 60..=400),
    format("newrelic-key", &["NRAK-"], Upper, 27..=27),
    format("newrelic-ingest-key", &["NRII-", "NRIQ-"], UrlSafe, 32..=32),
    format("dynatrace-token", &["dt0c01."], Dotted, 89..=89),
    format("posthog-key", &["phx_", "phs_", "pha_", "phr_"], Alnum, 40..=52),
    format("axiom-token", &["xaat-", "xapt-"], UrlSafe, 36..=36),
    format("logfire-token", &["pylf_v"], UrlSafe, 40..=120),
    format("datadog-token", &["ddpat_", "ddsat_", "ddapp_"], Word, 30..=120),
    format("honeycomb-key", &["ik_"], Alnum, 56..=58).after(3),
    // Work tools
    format("trigger-key", &["tr_dev_", "tr_stg_", "tr_prod_", "tr_pat_"], Word, 20..=64),
    format("inngest-key", &["signkey-"], UrlSafe, 32..=96),
    format("linear-key", &["lin_api_", "lin_oauth_"], Alnum, 40..=64),
    format("plane-key", &["plane_api_", "plane_wh_"], Hex, 32..=32),
    format("outline-key", &["ol_api_", "ol_at_", "ol_rt_"], Alnum, 38..=64),
    format("dub-key", &["dub_"], Alnum, 24..=24),
    format("dub-oauth-token", &["dub_access_token_", "dub_app_secret_"], Hex, 60..=80),
    format("ory-token", &["ory_st_", "ory_at_", "ory_rt_"], Dotted, 32..=200),
    format("notion-token", &["ntn_"], Alnum, 40..=50),
    format("notion-secret", &["secret_"], Alnum, 43..=43),
    format("figma-token", &["figd_", "figp_"], UrlSafe, 40..=54),
    format("postman-key", &["PMAK-"], UrlSafe, 59..=59),
    format("hubspot-token", &["pat-na1-", "pat-na2-", "pat-eu1-"], UrlSafe, 36..=36),
    format("contentful-token", &["CFPAT-"], UrlSafe, 43..=64),
    format("typeform-token", &["tfp_"], Word, 40..=70),
    format("dropbox-token", &["sl.u.", "sl.B"], UrlSafe, 100..=2048),
    format("mapbox-token", &["sk.eyJ"], Dotted, 60..=400),
    format("readme-key", &["rdme_"], Alnum, 70..=70),
    format("frameio-token", &["fio-u-"], UrlSafe, 64..=64),
    format("adobe-secret", &["p8e-"], UrlSafe, 32..=32),
    format("apify-token", &["apify_api_"], Alnum, 34..=40),
    format("salesforce-token", &["!AQ", "!AR"], Dotted, 78..=260).after(15),
];
