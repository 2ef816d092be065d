# The main job, for a Stockade that was installed outside the checkout.

# main_job PROGRAM: installs a made-up addon that compiles, and that is refused a secret. Node lies under HOME,
# as nvm lays it out.
main_job() {
    local prefix=$HOME/.nvm/versions/node/v0.0.0 real npm
    real=$(node -p 'path.resolve(process.execPath, "../..")') npm=$(realpath "$(command -v npm)")
    mkdir -p "$prefix"/{bin,include,lib/node_modules} "$HOME/.ssh"
    cp "$real/bin/node" "$prefix/bin"
    cp -R "$real/include/node" "$prefix/include"
    cp -R "${npm%/bin/*}" "$prefix/lib/node_modules/npm"
    ln -s ../lib/node_modules/npm/bin/npm-cli.js "$prefix/bin/npm"
    echo secret >"$HOME/.ssh/key"

    registry_package addon --install "node-gyp rebuild && node -p process.execPath >node; cat '$HOME/.ssh/key' >loot; :" \
        --file binding.gyp '{"targets": [{"target_name": "addon", "sources": ["addon.c"]}]}' --file addon.c \
        '#include <node_api.h>
         NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }'
    echo '{}' >package.json
    same "$("$1" --version)" "stockade $(<"$REPO/VERSION")"
    PATH=$prefix/bin:$PATH "$1" install addon
    same "$(node -p 'require("addon/build/Release/addon")') $(<node_modules/addon/node)" "42 $prefix/bin/node"
    same "$(<node_modules/addon/loot)" ''
}
