#include "corpus/assets.h"

const char asset_self_test[] = {
#include "corpus-self_test.json.inc"
};

const char asset_report_style[] = {
#include "corpus-report.css.inc"
};

const char asset_report_script[] = {
#include "corpus-report.js.inc"
};
