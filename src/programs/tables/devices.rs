//! Phones, simulators, boards and security keys.

use crate::programs::machinery::table::*;

const ERASES: Does = Operation(Rule::InfraDevice);

pub const PROGRAMS: &[Program] = &[
    program("adb")
        .values("-s -t -H -P")
        // A device is restarted and administered in the course of ordinary work, as a container is.
        .subcommands(&[program("shell exec-out").values("-e").forms(&[("", RUNS_IN_CONTAINER)])])
        .forms(&[("restore", ERASES), ("uninstall !-k", ERASES)]),
    // Android's own, as `adb shell` runs them.
    program("pm").values("--user").forms(&[
        ("clear !--cache-only", ERASES),
        ("remove-user", ERASES),
        ("uninstall !-k", ERASES),
    ]),
    program("devicectl ideviceinstaller").forms(&[("... uninstall", ERASES), ("-U|--uninstall", ERASES)]),
    program("defaults").forms(&[("delete * $", ERASES)]),
    program("recovery").forms(&[("--wipe_data", ERASES)]),
    program("fastboot").forms(&[
        ("erase|format*|flash|flash:*|flashall|update|wipe-super", ERASES),
        ("flashing|oem unlock|lock", ERASES),
        ("-w|--wipe-and-use-fbe", ERASES),
    ]),
    program("emulator").word_options().forms(&[("-wipe-data", ERASES)]),
    program("avdmanager").forms(&[("delete", ERASES)]),
    program("simctl").forms(&[
        ("spawn *", RUNS_IN_CONTAINER),
        ("delete unavailable $", Nothing),
        ("erase|delete", ERASES),
        ("keychain * reset", ERASES),
    ]),
    program("cfgutil idevicebackup2").forms(&[("erase|restore", ERASES)]),
    program("idevicerestore").dry_run("-n --no-action").forms(&[("-e|--erase", ERASES)]),
    program("esptool esptool.py espflash idf.py st-flash probe-rs pyocd picotool dfu-programmer").forms(&[
        ("... erase|erase_flash|erase-flash|erase_region|erase-region|erase-parts", ERASES),
        ("... write_flash|write-flash -e|--erase-all", ERASES),
    ]),
    program("espefuse espefuse.py")
        .forms(&[("... burn*|*_protect_efuse|*-protect-efuse|set_flash_voltage|set-flash-voltage", ERASES)]),
    program("nrfjprog").forms(&[("-e|--eraseall|--recover|--eraseuicr", ERASES)]),
    program("pio platformio").values("-t --target").forms(&[("run -t|--target=erase", ERASES)]),
    program("flashrom").forms(&[("-E|--erase|-w|--write", ERASES)]),
    program("ykman").forms(&[("... reset|delete", ERASES), ("oath accounts code", PrintsCredential)]),
    program("gpg-card").forms(&[("factory-reset", ERASES)]),
    program("gphoto2").forms(&[("-d|-D|--delete-file|--delete-all-files", ERASES)]),
];
