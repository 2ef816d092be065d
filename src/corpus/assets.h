/* Files of this directory that the build puts in the program, as text. */
#pragma once

extern const char asset_self_test[];     /* self_test.json */
extern const char asset_report_style[];  /* report.css */
extern const char asset_report_script[]; /* report.js */
