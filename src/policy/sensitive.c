#include "policy/sensitive.h"

#include "base/fold.h"
#include "base/str.h"
#include "os/file_names.h"
#include "policy/grant.h"

#include <ctype.h>
#include <string.h>

/* clang-format off */
#define SECRET(path) {path, SENSITIVE_SECRET, SENSITIVE_WITHHELD, SENSITIVE_ANYWHERE}
#define SETTINGS(path) {path, SENSITIVE_SECRET, SENSITIVE_FILTERED, SENSITIVE_ANYWHERE}
#define OWN_SECRET(path) {path, SENSITIVE_SECRET, SENSITIVE_OPEN, SENSITIVE_ANYWHERE}
#define CODE(path) {path, SENSITIVE_CODE, SENSITIVE_WITHHELD, SENSITIVE_ANYWHERE}
#define OWN_CODE(path) {path, SENSITIVE_CODE, SENSITIVE_OPEN, SENSITIVE_ANYWHERE}

#define LIBRARY "$home/Library/"
#define SUPPORT LIBRARY "Application Support/"
#define MAC_SECRET(path) {path, SENSITIVE_SECRET, SENSITIVE_WITHHELD, SENSITIVE_MACOS}
#define MAC_GUARDED(path) {path, SENSITIVE_SECRET, SENSITIVE_WITHHELD, SENSITIVE_MACOS_GUARDED}
#define MAC_SETTINGS(path) {path, SENSITIVE_SECRET, SENSITIVE_FILTERED, SENSITIVE_MACOS}
#define MAC_CODE(path) {path, SENSITIVE_CODE, SENSITIVE_WITHHELD, SENSITIVE_MACOS}
#define MAC_OWN_CODE(path) {path, SENSITIVE_CODE, SENSITIVE_OPEN, SENSITIVE_MACOS}

const struct sensitive_path sensitive_paths[] = {
    /* Registries. Their settings also name programs to run. */
    SETTINGS("$project/.npmrc"), SETTINGS("$project/.yarnrc*"), SETTINGS("$project/bunfig.toml"),
    SETTINGS("$home/.npmrc"), SETTINGS("$home/.yarnrc*"), SETTINGS("$home/.bunfig.toml"),
    SETTINGS("$home/.config/pnpm"), SECRET("$home/.pypirc"), SECRET("$home/.config/pip"),
    SECRET("$home/.cargo/credentials*"), SECRET("$home/.gem/credentials"), SECRET("$home/.m2/settings*"),
    SECRET("$home/.gradle/gradle.properties"), SECRET("$home/.composer/auth.json"), SECRET("$home/.config/composer"),
    SECRET("$home/.nuget/NuGet"),
    /* Keys, git and forges. */
    OWN_SECRET("$git/config*"), SETTINGS("$home/.gitconfig"), SECRET("$home/.git-credentials"),
    OWN_SECRET("$home/.config/git"), SECRET("$home/.config/gh"), SECRET("$home/.config/hub"),
    SECRET("$home/.config/glab-cli"), SECRET("$home/.config/github-copilot"), SECRET("$home/.netrc"),
    SECRET("$home/.ssh"), SECRET("$home/.gnupg"), SECRET("$home/.password-store"), SECRET("$home/.pki"),
    SECRET("$home/.local/share/keyrings"), SECRET("$home/.local/share/kwalletd"), SECRET("$home/.config/op"),
    SECRET("$home/.config/sops"), SECRET("$home/.Xauthority"),
    /* Clouds, databases and services. */
    OWN_SECRET("$project/.env*"), OWN_SECRET("$project/.dev.vars*"), SECRET("$project/.netrc"),
    SECRET("$project/.git-credentials"), OWN_SECRET("$project/terraform.tfstate*"), SECRET("$home/.env*"),
    SECRET("$home/.aws"), SECRET("$home/.azure"), SECRET("$home/.config/gcloud"), SECRET("$home/.kube"),
    SECRET("$home/.docker"), SECRET("$home/.config/containers"), SECRET("$home/.oci"), SECRET("$home/.terraform*"),
    SECRET("$home/.vault-token"), SECRET("$home/.pulumi/credentials.json"), SECRET("$home/.config/doctl"),
    SECRET("$home/.config/rclone"), SECRET("$home/.config/.wrangler"), SECRET("$home/.config/netlify"),
    SECRET("$home/.local/share/com.vercel.cli"), SECRET("$home/.s3cfg"),
    SECRET("$home/.config/configstore/firebase-tools.json"), SECRET("$home/.pgpass"), SECRET("$home/.my.cnf"),
    SECRET("$home/.cache/huggingface/token"), SECRET("$home/.claude*"), SECRET("$home/.codex"),
    SECRET("$home/.gemini"), SECRET("$home/.cache/huggingface/stored_tokens"), SECRET("$home/.boto"),
    SECRET("$home/.gsutil"), SECRET("$home/.aliyun"), SECRET("$home/.config/hcloud"), SECRET("$home/.config/scw"),
    SECRET("$home/.config/helm"), SECRET("$home/.minikube"), SECRET("$home/.fly/config.yml"),
    SECRET("$home/.railway/config.json"), SECRET("$home/.netlify/config.json"), SECRET("$home/.wrangler/config"),
    SECRET("$home/.supabase/access-token"), SECRET("$home/.config/stripe"), SECRET("$home/.sentryclirc"),
    SECRET("$home/.expo/state.json"), SECRET("$home/.config/turborepo/config.json"), SECRET("$home/.databrickscfg"),
    SECRET("$home/.doppler"), SECRET("$home/.cloudflared"), SECRET("$home/.config/ngrok"), SECRET("$home/.vsce"),
    SECRET("$home/.cache/git/credential"), SECRET("$home/.git-credential-cache"), SECRET("$home/.gcm"),
    SECRET("$home/.local/share/opencode/auth.json"), SECRET("$home/.copilot"), SECRET("$home/.config/Cursor"),
    SECRET("$home/.local/share/mkcert/rootCA-key.pem"), SECRET("$home/.local/state/stockade"),
    SECRET("$home/.npmrcs"), SECRET("$home/.cursor/mcp.json"), SECRET("$home/.bundle/config"), SECRET("$home/.pip"),
    SECRET("$home/.config/pypoetry/auth.toml"), SECRET("$home/.local/share/chezmoi"), SECRET("$home/.config/chezmoi"),
    SECRET("$home/runners"), SECRET("$home/actions-runner/cached"), SECRET("$home/.gitlab-runner"),
    /* Histories, browsers and wallets. */
    SECRET("$home/.bash_history"), SECRET("$home/.zsh_history"), SECRET("$home/.node_repl_history"),
    SECRET("$home/.python_history"), SECRET("$home/.psql_history"), SECRET("$home/.local/share/fish"),
    SECRET("$home/.mozilla"), SECRET("$home/.thunderbird"), SECRET("$home/.config/google-chrome*"),
    SECRET("$home/.config/chromium"), SECRET("$home/.config/BraveSoftware"), SECRET("$home/.config/microsoft-edge*"),
    SECRET("$home/.config/Code*"), SECRET("$home/.ethereum"), SECRET("$home/.bitcoin"), SECRET("$home/.electrum"),
    SECRET("$home/.config/solana"), SECRET("$home/.mysql_history"), SECRET("$home/.sqlite_history"),
    SECRET("$home/snap/firefox"), SECRET("$home/snap/chromium"), SECRET("$home/snap/thunderbird"),
    SECRET("$home/.var/app"), SECRET("$home/.config/mozilla"), SECRET("$home/.config/vivaldi"),
    SECRET("$home/.config/opera"),
    SECRET("$home/.histfile"), SECRET("$home/.config/zsh/.zsh_history"), SECRET("$home/.local/share/atuin"),
    /* Mail, chat and password managers. */
    SECRET("$home/.msmtprc"), SECRET("$home/.config/msmtp"), SECRET("$home/.mbsyncrc"), SECRET("$home/.fetchmailrc"),
    SECRET("$home/.authinfo*"), SECRET("$home/.config/Slack"), SECRET("$home/snap/slack"),
    SECRET("$home/.config/discord"), SECRET("$home/.config/Signal"), SECRET("$home/.local/share/TelegramDesktop"),
    SECRET("$home/.config/1Password"), SECRET("$home/.config/Bitwarden*"),

    /* What git runs, or learns from where to look for it. */
    OWN_CODE("$git/hooks"), OWN_CODE("$git/config*"), CODE("$git/commondir"), OWN_CODE("$git/modules"),
    OWN_CODE("$git/worktrees"), OWN_CODE("$project/.git"), OWN_CODE("$project/.gitmodules"),
    OWN_CODE("$project/.husky"), OWN_CODE("$project/.githooks"), OWN_CODE("$project/lefthook*"),
    OWN_CODE("$project/.lefthook*"), OWN_CODE("$project/.pre-commit-config.yaml"),
    /* What CI runs. */
    OWN_CODE("$project/.github"), CODE("$project/.gitlab-ci.yml"), CODE("$project/.circleci"),
    CODE("$project/.buildkite"), CODE("$project/.gitea"), CODE("$project/.forgejo"), CODE("$project/.travis.yml"),
    CODE("$project/Jenkinsfile"), CODE("$project/azure-pipelines.yml"), CODE("$project/bitbucket-pipelines.yml"),
    CODE("$project/.gitlab/ci"), CODE("$project/.woodpecker*"), CODE("$project/.drone.yml"),
    /* What a package manager runs. */
    OWN_CODE("$project/package.json"), OWN_CODE("$project/package-lock.json"),
    OWN_CODE("$project/npm-shrinkwrap.json"), OWN_CODE("$project/pnpm-lock.yaml"),
    CODE("$project/pnpm-workspace.yaml"), CODE("$project/.pnpmfile*"), OWN_CODE("$project/yarn.lock"),
    OWN_CODE("$project/.yarn"), OWN_CODE("$project/.pnp*"), OWN_CODE("$project/bun.lock*"),
    OWN_CODE("$project/binding.gyp"), OWN_CODE("$project/node_modules"), OWN_CODE("$modules/.bin"),
    OWN_CODE("$modules/.package-lock.json"), CODE("$project/.npm-extension*"), CODE("$project/.stockade-*"),
    /* What an editor or a shell runs when the project is opened. */
    OWN_CODE("$project/.vscode"), OWN_CODE("$project/.idea"), CODE("$project/.devcontainer*"),
    OWN_CODE("$project/.cursor*"), OWN_CODE("$project/.claude"), CODE("$project/.mcp.json"),
    CODE("$project/mise.toml"), CODE("$project/.mise*"),
    /* What a login runs, or finds in its PATH. */
    CODE("$home/.bash*"), CODE("$home/.profile"), CODE("$home/.zsh*"), CODE("$home/.zprofile"), CODE("$home/.zlog*"),
    CODE("$home/.oh-my-zsh"), CODE("$home/.cshrc"), CODE("$home/.tcshrc"), CODE("$home/.kshrc"),
    CODE("$home/.config/fish"), CODE("$home/.xprofile"), CODE("$home/.xinitrc"), CODE("$home/.xsession*"),
    CODE("$home/.pam_environment"), CODE("$home/.config/environment.d"), CODE("$home/.config/autostart"),
    CODE("$home/.config/systemd"), CODE("$home/.local/share/systemd"), CODE("$home/.local/share/applications"),
    CODE("$home/.config/direnv"), CODE("$home/.vim*"), CODE("$home/.config/nvim"), CODE("$home/.emacs*"),
    CODE("$home/.vscode*"), CODE("$home/.tmux.conf"), CODE("$home/bin"), CODE("$home/.local/bin"),
    CODE("$home/.local/lib"), CODE("$home/.cargo/bin"), CODE("$home/.cargo/env"), CODE("$home/.cargo/config*"),
    CODE("$home/.zprezto"), CODE("$home/.zinit"), CODE("$home/.local/share/zinit"), CODE("$home/.config/zsh"),
    CODE("$home/.config/bash"), CODE("$home/.config/nushell"), CODE("$home/.config/powershell"), CODE("$home/.login"),
    CODE("$home/.logout"), CODE("$home/.mkshrc"), CODE("$home/.inputrc"), CODE("$home/.local/share/bash-completion"),
    CODE("$home/.config/starship.toml"), CODE("$home/.local/share/direnv"), CODE("$home/.direnvrc"),
    CODE("$home/.config/husky"), CODE("$home/.huskyrc"), CODE("$home/.config/tmux"), CODE("$home/.tmux"),
    CODE("$home/.screenrc"), CODE("$home/.gdbinit"), CODE("$home/.local/share/nvim"), CODE("$home/.config/emacs"),
    CODE("$home/.cursor*"), CODE("$home/.config/zed"), CODE("$home/.config/opencode"), CODE("$home/.ipython"),
    CODE("$home/.config/JetBrains"), CODE("$home/.local/share/JetBrains"), CODE("$home/.gradle/init*"),
    CODE("$home/.config/i3"), CODE("$home/.config/sway"), CODE("$home/.config/hypr"), CODE("$home/.config/kitty"),
    CODE("$home/.config/alacritty"), CODE("$home/.config/wezterm"), CODE("$home/.config/ghostty"),
    CODE("$home/.config/plasma-workspace"), CODE("$home/.config/autostart-scripts"), CODE("$home/.config/dconf"),
    CODE("$home/.config/mimeapps.list"), CODE("$home/.local/share/gnome-shell"), CODE("$home/.local/share/dbus-1"),
    CODE("$home/.local/share/flatpak"), CODE("$home/.forward"), CODE("$home/.rhosts"), CODE("$home/.shosts"),
    CODE("$home/.k5login"), CODE("$home/.curlrc"), CODE("$home/.wgetrc"), CODE("$home/.config/mise"),
    CODE("$home/.tool-versions"), CODE("$home/.config/stockade"), CODE("$home/.local/share/stockade"),
    CODE("$home/.cache/stockade"), CODE("$home/actions-runner"),
    CODE("$home/.dotfiles"), CODE("$home/.cfg"), CODE("$home/.local/share/yadm"), CODE("$home/.git"),
    /* Toolchains, and the stores that other projects are installed from. */
    CODE("$home/.nvm"), CODE("$home/.volta"), CODE("$home/.asdf"), CODE("$home/.pyenv"), CODE("$home/.bun"),
    CODE("$home/.local/share/mise"), CODE("$home/.local/share/fnm"), CODE("$home/.local/share/pnpm"),
    OWN_CODE("$home/.pnpm-store"), CODE("$home/.yarn"), OWN_CODE("$home/.cache/yarn"), OWN_CODE("$home/.cache/node"),
    OWN_CODE("$home/.local/share/yarn"), CODE("$home/.rustup"), CODE("$home/.rbenv"), CODE("$home/.sdkman"),
    CODE("$home/.linuxbrew"), CODE("$home/go/bin"), OWN_CODE("$home/.npm/_cacache"), OWN_CODE("$home/.npm/_npx"),
    CODE("$home/.npm-global"), CODE("$home/.node_modules"), CODE("$home/.node_libraries"), CODE("$home/node_modules"),
    /* The headers that every script is shown: the `mirror` lines of catalog/toolchain.txt. */
    OWN_CODE("$home/.cache/node-gyp"), OWN_CODE("$home/.node-gyp"), OWN_CODE("$home/.electron-gyp"),
    OWN_CODE("$home/.cmake-js"), OWN_CODE(LIBRARY "Caches/node-gyp"), CODE(LIBRARY "Python"),

    /* macOS: keychains, accounts, and the data of its own applications and of those from the App Store. */
    MAC_SECRET(LIBRARY "Keychains"), MAC_GUARDED(LIBRARY "Accounts"), MAC_GUARDED(LIBRARY "Cookies"),
    MAC_GUARDED(LIBRARY "HTTPStorages"), MAC_GUARDED(LIBRARY "WebKit"), MAC_GUARDED(LIBRARY "Safari"),
    MAC_GUARDED(LIBRARY "Mail"), MAC_GUARDED(LIBRARY "Messages"), MAC_GUARDED(LIBRARY "Calendars"),
    MAC_GUARDED(LIBRARY "IdentityServices"), MAC_GUARDED(LIBRARY "Containers"), MAC_GUARDED(LIBRARY "Group Containers"),
    MAC_GUARDED(LIBRARY "Saved Application State"), MAC_GUARDED(SUPPORT "AddressBook"), MAC_GUARDED(SUPPORT "MobileSync"),
    MAC_GUARDED(SUPPORT "com.apple.TCC"), MAC_GUARDED(SUPPORT "iCloud"), MAC_SECRET("$home/.zsh_sessions"),
    MAC_SECRET("$home/.bash_sessions"),
    /* Registries, clouds and services. */
    MAC_SETTINGS(LIBRARY "Preferences/pnpm"), MAC_SECRET(LIBRARY "Preferences/.wrangler"),
    MAC_SECRET(LIBRARY "Preferences/netlify"), MAC_SECRET(LIBRARY "Preferences/helm"),
    MAC_SECRET(LIBRARY "Preferences/pypoetry"), MAC_SECRET(SUPPORT "pypoetry/auth.toml"), MAC_SECRET(SUPPORT "pip"),
    MAC_SECRET(SUPPORT "com.vercel.cli"), MAC_SECRET(SUPPORT "turborepo"), MAC_SECRET(SUPPORT "doctl"),
    MAC_SECRET(SUPPORT "glab-cli"), MAC_SECRET(SUPPORT "sops"), MAC_SECRET(SUPPORT "ngrok"),
    MAC_SECRET(SUPPORT "mkcert/rootCA-key.pem"), MAC_SECRET(SUPPORT "GitHub Desktop"), MAC_SECRET(SUPPORT "Postman"),
    MAC_SECRET(SUPPORT "Insomnia"), MAC_SECRET(SUPPORT "Claude"), MAC_SECRET(LIBRARY "DBeaverData"),
    MAC_SECRET(LIBRARY "MobileDevice"), MAC_SECRET("$home/.appstoreconnect"), MAC_SECRET("$home/.fastlane"),
    MAC_SECRET("$home/.lima/_config"), MAC_SECRET("$home/.colima"), MAC_SECRET("$home/.orbstack/ssh"),
    /* Editors, browsers, wallets, chat and password managers. */
    MAC_SECRET(SUPPORT "Code*"), MAC_SECRET(SUPPORT "VSCodium"), MAC_SECRET(SUPPORT "Cursor"), MAC_SECRET(SUPPORT "Windsurf"),
    MAC_SECRET(SUPPORT "Google/Chrome*"), MAC_SECRET(SUPPORT "Chromium"), MAC_SECRET(SUPPORT "BraveSoftware"),
    MAC_SECRET(SUPPORT "Microsoft Edge*"), MAC_SECRET(SUPPORT "Arc"), MAC_SECRET(SUPPORT "Vivaldi"),
    MAC_SECRET(SUPPORT "com.operasoftware.*"), MAC_SECRET(SUPPORT "Firefox"), MAC_SECRET(LIBRARY "Thunderbird"),
    MAC_SECRET(LIBRARY "Ethereum"), MAC_SECRET(SUPPORT "Bitcoin"), MAC_SECRET(SUPPORT "Exodus"),
    MAC_SECRET(SUPPORT "Ledger Live"), MAC_SECRET(SUPPORT "Slack"), MAC_SECRET(SUPPORT "discord"),
    MAC_SECRET(SUPPORT "Signal"), MAC_SECRET(SUPPORT "Telegram Desktop"), MAC_SECRET(SUPPORT "1Password"),
    MAC_SECRET(SUPPORT "Bitwarden*"), MAC_SECRET(SUPPORT "KeePassXC"),
    /* What launchd, a login or an application runs. A preference can name a command, as the terminal's do. */
    MAC_CODE(LIBRARY "LaunchAgents"), MAC_CODE(SUPPORT "com.apple.backgroundtaskmanagementagent"),
    MAC_CODE(LIBRARY "Preferences/com.*"), MAC_CODE(LIBRARY "Preferences/org.*"), MAC_CODE(LIBRARY "Preferences/ByHost"),
    MAC_CODE(LIBRARY "Preferences/.GlobalPreferences*"), MAC_CODE(LIBRARY "Preferences/loginwindow*"),
    MAC_CODE("$home/Applications"), MAC_CODE(LIBRARY "Application Scripts"), MAC_CODE(LIBRARY "Scripts"),
    MAC_CODE(LIBRARY "Script Libraries"), MAC_CODE(LIBRARY "ScriptingAdditions"), MAC_CODE(LIBRARY "Services"),
    MAC_CODE(LIBRARY "Workflows"), MAC_CODE(LIBRARY "QuickLook"), MAC_CODE(LIBRARY "Spotlight"),
    MAC_CODE(LIBRARY "Screen Savers"), MAC_CODE(LIBRARY "PreferencePanes"), MAC_CODE(LIBRARY "Input Methods"),
    MAC_CODE(LIBRARY "Internet Plug-Ins"), MAC_CODE(LIBRARY "ColorPickers"), MAC_CODE(LIBRARY "Audio/Plug-Ins"),
    MAC_CODE(LIBRARY "Frameworks"), MAC_CODE(SUPPORT "iTerm2"), MAC_CODE("$home/.iterm2*"),
    MAC_CODE(SUPPORT "com.mitchellh.ghostty"), MAC_CODE(SUPPORT "JetBrains"), MAC_CODE(SUPPORT "Zed"),
    MAC_CODE(SUPPORT "Sublime Text*"), MAC_CODE(SUPPORT "nushell"), MAC_CODE(SUPPORT "Mozilla"),
    MAC_CODE("$home/.hammerspoon"), MAC_CODE("$home/.lldbinit*"), MAC_CODE("$home/.zcompdump*"),
    /* Toolchains and stores. */
    MAC_CODE(LIBRARY "pnpm"), MAC_CODE(SUPPORT "fnm"), MAC_CODE(SUPPORT "go/env"),
    MAC_CODE(LIBRARY "Java"), MAC_CODE(LIBRARY "Developer/Toolchains"), MAC_CODE(LIBRARY "Caches/Homebrew"),
    MAC_CODE("$home/.homebrew"), MAC_OWN_CODE(LIBRARY "Caches/Yarn"),
    {0},
};

const struct sensitive_path sensitive_parts[] = {
    CODE("$project/.github/workflows"), CODE("$project/.github/actions"),
    /* What steers the fetch, which is not confined. */
    CODE("$project/.npmrc"), CODE("$project/.yarnrc*"), CODE("$project/bunfig.toml"), CODE("$project/.env.yarn"),
    CODE("$project/.yarn/releases"), CODE("$project/.yarn/plugins"), CODE("$project/.corepack.env"),
    CODE("$project/.tool-versions"), CODE("$home/.cache/node/corepack"),
    /* What an editor, a coding agent or a shell runs by itself. */
    CODE("$project/.vscode/tasks.json"), CODE("$project/.vscode/mcp.json"), CODE("$project/.claude/settings*"),
    CODE("$project/.claude/hooks"), CODE("$project/.cursor/mcp.json"), CODE("$project/.cursor/hooks*"),
    CODE("$project/.gemini/settings.json"), CODE("$project/.envrc"), CODE("$home/.config/git"),
    SECRET("$home/.config/git/credentials"),
    {0},
};

const struct sensitive_path sensitive_caches[] = {
    OWN_CODE("$home/.local/share/pnpm/store"), OWN_CODE("$home/.bun/install/cache"), OWN_CODE("$home/.yarn/berry"),
    OWN_CODE("$home/.volta/log"), MAC_OWN_CODE(LIBRARY "pnpm/store"),
    {0},
};

const struct sensitive_variable sensitive_variables[] = {
    {"XDG_CONFIG_HOME", .usual = "$home/.config/"}, {"XDG_DATA_HOME", .usual = "$home/.local/share/"},
    {"XDG_CACHE_HOME", .usual = "$home/.cache/"}, {"CARGO_HOME", .usual = "$home/.cargo/"},
    {"ZDOTDIR", .usual = "$home/"}, {"npm_config_cache", .usual = "$home/.npm/"},
    {"NPM_CONFIG_CACHE", .usual = "$home/.npm/"}, {"PNPM_HOME", .usual = "$home/.local/share/pnpm/"},
    {"BUN_INSTALL", .usual = "$home/.bun/"},

    {"NPM_CONFIG_USERCONFIG", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"npm_config_userconfig", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"GIT_CONFIG_GLOBAL", .kind = SENSITIVE_SECRET, .use = SENSITIVE_FILTERED},
    {"GH_CONFIG_DIR", .kind = SENSITIVE_SECRET}, {"GNUPGHOME", .kind = SENSITIVE_SECRET},
    {"KUBECONFIG", .kind = SENSITIVE_SECRET}, {"DOCKER_CONFIG", .kind = SENSITIVE_SECRET}, {"AWS_CONFIG_FILE", .kind = SENSITIVE_SECRET},
    {"AWS_SHARED_CREDENTIALS_FILE", .kind = SENSITIVE_SECRET}, {"AWS_WEB_IDENTITY_TOKEN_FILE", .kind = SENSITIVE_SECRET},
    {"GOOGLE_APPLICATION_CREDENTIALS", .kind = SENSITIVE_SECRET}, {"CLOUDSDK_CONFIG", .kind = SENSITIVE_SECRET},
    {"AZURE_CONFIG_DIR", .kind = SENSITIVE_SECRET}, {"HISTFILE", .kind = SENSITIVE_SECRET},

    /* What is written to these reaches a CI job's later steps. */
    {"GITHUB_ENV", .kind = SENSITIVE_CODE}, {"GITHUB_PATH", .kind = SENSITIVE_CODE}, {"BASH_ENV", .kind = SENSITIVE_CODE},
    {"RUSTUP_HOME", .kind = SENSITIVE_CODE}, {"PYENV_ROOT", .kind = SENSITIVE_CODE},
    {"NVM_DIR", .kind = SENSITIVE_CODE}, {"PNPM_HOME", .kind = SENSITIVE_CODE}, {"VOLTA_HOME", .kind = SENSITIVE_CODE},
    {0},
};
/* clang-format on */

const struct sensitive_path *sensitive_from(const struct sensitive_path *row)
{
    while (row->path && row->place != SENSITIVE_ANYWHERE && grant_os_here() != GRANT_MACOS)
        row++;
    return row->path ? row : NULL;
}

static bool overlaps(const char *path, const char *row)
{
    if (!str_ends(row, "*"))
        return anchor_covers(row, path) || anchor_covers(path, row);
    return strncmp(path, row, strlen(row) - 1) == 0 || anchor_covers(path, row);
}

static const struct sensitive_path *find_on_macos(const char *path, enum sensitivity kind)
{
    auto_free char *folded = fold_name(path);
    for (const struct sensitive_path *row = sensitive_paths; row->path; row++) {
        auto_free char *named = row->kind == kind ? fold_name(row->path) : NULL;
        if (named && overlaps(folded, named))
            return row;
    }
    return NULL;
}

const struct sensitive_path *sensitive_find(const char *path, enum sensitivity kind)
{
    if (grant_os_here() == GRANT_MACOS)
        return find_on_macos(path, kind);
    sensitive_foreach (row, sensitive_paths)
        if (row->kind == kind && overlaps(path, row->path))
            return row;
    return NULL;
}

bool sensitive_anywhere(const char *path, bool write)
{
    return find_on_macos(path, SENSITIVE_SECRET) || (write && find_on_macos(path, SENSITIVE_CODE));
}

bool sensitive_is_granted_by(const char *path, bool write)
{
    return !anchor_whole_scope(path) && sensitive_anywhere(path, write);
}

const struct sensitive_path *sensitive_project_secret(const char *name)
{
    /* Most names are told from all the rows at once. */
    auto_free char *key = file_names_key(name);
    if (key[0] != '.' && !strstr(key, ".toml") && !strstr(key, ".tfstate"))
        return NULL;
    auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), name);
    return sensitive_find(anchored, SENSITIVE_SECRET);
}

static bool is_credential_word(const char *word)
{
    static const char *const whole[] = {"KEY", "KEYS", "AUTH", "PASS", "PAT", "OTP", "JWT", "DSN", "PROXY"};
    static const char *const endings[] = {"TOKEN",      "TOKENS",      "SECRET", "SECRETS",    "PASSWORD",
                                          "PASSWD",     "PASSPHRASE",  "APIKEY", "PRIVATEKEY", "ACCESSKEY",
                                          "CREDENTIAL", "CREDENTIALS", "COOKIE", "SESSION"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (str_ends(word, endings[i]))
            return true;
    return str_among(word, whole, COUNT_OF(whole));
}

bool sensitive_env(const char *name)
{
    auto_free char *upper = str_copy(name);
    for (char *at = upper; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_');
    auto_strv struct strv words = {0};
    strv_split(&words, upper, '_');
    strv_foreach (word, &words)
        if (is_credential_word(word))
            return true;
    return str_starts(upper, "AWS_") || str_equal(upper, "DATABASE_URL");
}

bool sensitive_env_loads_code(const char *name)
{
    static const char *const names[] = {"PATH",     "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "PYTHONHOME",
                                        "BASH_ENV", "ENV",          "PERL5OPT",  "PERL5LIB",   "RUBYOPT"};
    return str_starts(name, "LD_") || str_starts(name, "DYLD_") || str_among(name, names, COUNT_OF(names));
}
