# shellcheck shell=bash

clock_milliseconds() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }
