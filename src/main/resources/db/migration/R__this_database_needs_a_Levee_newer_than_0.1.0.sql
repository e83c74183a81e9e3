-- A pod ignores numbered migrations that it does not know, but not this kind. So 0.1.0, which would
-- sell what is reserved, refuses to start, and prints this file's name as the reason.
DO 0;
