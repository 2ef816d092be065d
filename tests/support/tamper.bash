# Changing bad/, a copy of the bundle good/ whose key is key.pub. Load common and lifecycle first.
# shellcheck disable=SC2016,SC2154

fresh_copy() {
    rm -rf bad
    cp -r good bad
}

edit_manifest() {
    jq "$@" bad/manifest.json >manifest.new
    mv manifest.new bad/manifest.json
}

recompute_checksums() {
    edit_manifest --arg sums "$(cd bad && find runs -type f -exec sha256sum {} +)" \
        '.files = ($sums | split("\n") | map({key: .[66:], value: .[:64]}) | from_entries)'
}

sign_manifest() {
    rm bad/manifest.json.sig
    ssh-keygen -q -Y sign -n stockade -f "$1" bad/manifest.json
}

is_invalid() {
    run -1 stockade verify bad --key key.pub
    contains "$output" "invalid: "
    contains "$output" "$1"
}

# The change is caught by the manifest's signature; and, if the key's holder signs it, by the deeper check.
is_caught() {
    recompute_checksums
    is_invalid 'changed since it was signed'
    sign_manifest "$STATE/key"
    is_invalid "$1"
}

# forge JOURNAL FILTER: the key's holder changes its records, and signs and chains them again.
forge() {
    node -e '
        const crypto = require("crypto"), fs = require("fs");
        const file = Buffer.from(fs.readFileSync(process.argv[1], "utf8").replace(/-----.*/g, ""), "base64");
        const seed = file.subarray(161, 193);
        const key = crypto.createPrivateKey({format: "der", type: "pkcs8",
            key: Buffer.concat([Buffer.from("302e020100300506032b657004220420", "hex"), seed])});
        let previous = null;
        fs.readFileSync(0, "utf8").trim().split("\n").forEach((text, seq) => {
            const record = JSON.stringify({...JSON.parse(text), seq, previous});
            const line = `{"signature":"${crypto.sign(null, Buffer.from(record), key).toString("base64")}","record":${record}}\n`;
            previous = crypto.createHash("sha256").update(line).digest("hex");
            fs.writeSync(1, line);
        });' "$STATE/key" <<<"$(jq -c ".record | $2" "$1")" >forged
    mv forged "$1"
}
