//! The cmdlets that are judged by their words alone. Those that work on objects are in `analyse/powershell`.

use super::cmdlet;
use crate::code::Dialect;
use crate::programs::machinery::table::*;
use crate::programs::tables::system::{DISK, POWER, SCHEDULE, SERVICE, SETTINGS, STARTUP};

pub const PROGRAMS: &[Program] = &[
    cmdlet("format-volume clear-disk initialize-disk remove-partition resize-partition remove-virtualdisk \
         remove-storagepool disable-bitlocker")
        .forms(&[("", DISK)]),
    cmdlet("restart-computer stop-computer").forms(&[("", POWER)]),
    cmdlet("stop-service spsv restart-service suspend-service remove-service").forms(&[("", SERVICE)]),
    cmdlet("set-service").values("-startuptype -status").forms(&[("-startuptype=disabled", SERVICE), ("-status=stopped|paused", SERVICE), ("", STARTUP)]),
    cmdlet("new-service").forms(&[("", STARTUP)]),
    cmdlet(
        "set-mppreference add-mppreference set-netfirewallprofile new-netfirewallrule set-netfirewallrule \
         remove-netfirewallrule disable-netfirewallrule disable-netadapter new-localuser set-localuser remove-localuser \
         disable-localuser remove-localgroup add-localgroupmember remove-localgroupmember clear-eventlog \
         remove-eventlog disable-computerrestore restore-computer remove-computer enable-psremoting \
         disable-windowsoptionalfeature uninstall-windowsfeature remove-wmiobject remove-ciminstance",
    )
    .forms(&[("", SETTINGS)]),
    cmdlet("set-executionpolicy").values("-scope -executionpolicy").forms(&[
        ("-scope=process", Nothing),
        ("* process", Nothing),
        // What Windows' own messages advise, so that local scripts can run at all.
        ("remotesigned -scope=currentuser", Nothing),
        ("-executionpolicy=remotesigned -scope=currentuser", Nothing),
        ("", SETTINGS),
    ]),
    cmdlet("register-scheduledtask unregister-scheduledtask set-scheduledtask disable-scheduledtask \
         register-scheduledjob unregister-scheduledjob")
        .forms(&[("", SCHEDULE)]),
    cmdlet("new-scheduledtaskaction new-scheduledtasktrigger unblock-file").output(Summary),
    cmdlet("clear-recyclebin").forms(&[("", Operation(Rule::DestroyOutside))]),
    cmdlet("remove-vm remove-vmsnapshot remove-vmcheckpoint").forms(&[("", Operation(Rule::InfraVolume))]),
    cmdlet("invoke-sqlcmd invoke-dbaquery")
        .values("-database -username -password -connectionstring -querytimeout")
        .options(&[("-query", Query(Dialect::Sql)), ("-inputfile -file", QueryFile(Dialect::Sql)), ("-serverinstance -sqlinstance", Address)])
        .operands(&[Query(Dialect::Sql), Data]),
    cmdlet("drop-database remove-dbadatabase remove-dbadbtable").forms(&[("", Operation(Rule::DatabaseDrop))]),
    cmdlet("update-database").forms(&[("... 0", Operation(Rule::DatabaseReset))]),
    cmdlet("test-netconnection tnc test-connection resolve-dnsname")
        .values("-port -count -type")
        .options(&[("-computername -targetname -name", Address)])
        .operands(&[Address, Data]),
    cmdlet("get-secret get-azkeyvaultsecret").switches("-asplaintext").forms(&[("-asplaintext", PrintsCredential)]),
    cmdlet(
        "get-azaccesstoken get-azstorageaccountkey get-azcontainerregistrycredential get-azcosmosdbaccountkey \
         get-azrediscachekey get-azwebapppublishingprofile get-secsecretvalue get-stssessiontoken get-storedcredential",
    )
    .forms(&[("", PrintsCredential)]),
    cmdlet("remove-secret").forms(&[("", Operation(Rule::SecretWrite))]),
    // These take away only what is kept on this machine or in an object not yet sent.
    cmdlet("remove-azcontext remove-azaccount remove-azenvironment remove-aztag"),
];

/// How the nouns start in the modules of Azure, Microsoft Graph, Active Directory, AWS and Google Cloud.
const HOSTED_NOUNS: &str = "az mg ad s3 ec2 rds ddb iam lm cfn ecs ecr eks r53 sqs sns kms sec gc";

/// The entry for one of the thousands of cmdlets that delete something hosted.
pub fn for_hosted_resource(name: &str) -> Option<&'static Program> {
    const REMOVES: Program = cmdlet("").forms(&[("", Operation(Rule::InfraCloud))]);
    let noun = name.strip_prefix("remove-")?;
    HOSTED_NOUNS.split_ascii_whitespace().any(|start| noun.starts_with(start)).then_some(&REMOVES)
}
