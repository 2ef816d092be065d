# `stockade install --json` for GitHub. All that a package supplies stays text.

def one_line: tostring | gsub("[\\p{Cc}\\p{Cf}\u2028\u2029]"; "?");
def command_text: one_line | gsub("%"; "%25") | gsub("##\\["; "# #[");
def html_text: one_line | @html;
def label_of: "\(.name)@\(.version)";

def unexpected: [.denied[] | select(.expected | not)];
def blocks: (.blocked // [])[:10][] | "\(label_of) is blocked by \(.file)\(if .note then ": \(.note)" else "" end)";

def package_annotations:
    label_of as $name
    | (unexpected[:10][]
       | "\($name) was denied \(.access): \(.target)\(if .allow then ". To allow it: \(.allow)" else "" end)"
       | "::error title=Stockade denial::\(command_text)"),
      (select((.status == "failed" and (.optional | not)) or (.status == "refused" and unexpected == [])
              or .status == "unresolved")
       | "::error title=Stockade::\("\($name) \(.status): \(.reason // "see the log")" | command_text)");

def annotations: (blocks | "::error title=Stockade block::\(command_text)"), (.packages[] | package_annotations);

# One HTML block, with no empty line in it, so that nothing inside is read as Markdown.
def package_table:
    "### Stockade: \(.packages | length) with install scripts, in the \(.tier) tier",
    "",
    "<table><tr><th>package</th><th>status</th><th>grant</th><th>denied</th></tr>",
    (.packages[:500][]
     | "<tr><td>\(label_of | html_text)</td><td>\(.status)</td><td><code>\(.grant | html_text)</code></td><td>"
       + ([(unexpected + [.denied[] | select(.expected)])[:10][]
           | "\(.access) <code>\(.target[:300] | html_text)</code>\(if .expected then " (expected)" else "" end)"]
          | join("<br>"))
       + "</td></tr>"),
    "</table>";

def block_list: "### Stockade: the install holds a blocked release", "", (blocks | "<p>\(html_text)</p>");

def summary($manifest; $key):
    if .blocked then block_list else package_table end,
    "",
    (select($manifest != "") | "Evidence: manifest `\($manifest)`, key `\($key)`.");
