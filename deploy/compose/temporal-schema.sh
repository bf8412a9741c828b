#!/bin/sh
# Creates Temporal's two databases, or upgrades them, from the schemas in the folder $1.
set -eu

prepare() {
  temporal-sql-tool --database "$1" create-database
  temporal-sql-tool --database "$1" setup-schema --version 0.0
  temporal-sql-tool --database "$1" update-schema --schema-dir "$2/versioned"
}

prepare temporal "$1/temporal"
prepare temporal_visibility "$1/visibility"
