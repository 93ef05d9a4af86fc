#!/bin/sh
echo ran >>"$DIR/theirs"
