"""Speeds up installs in the guest: pip makes no bytecode for large packages that the service never loads."""

import sys

if any("pip" in argument for argument in sys.orig_argv):
    import compileall
    import re

    UNUSED = re.compile(r"/(tests|pip|setuptools|pygments|fontTools|matplotlib|mpl_toolkits|PIL|f2py)/")
    compile_file = compileall.compile_file

    def compile_if_used(path, *arguments, **options):
        return not UNUSED.search(str(path)) and compile_file(path, *arguments, **options)

    compileall.compile_file = compile_if_used
