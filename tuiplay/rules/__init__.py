"""Users' own rules: their files, run as private programs that can be rewound."""
