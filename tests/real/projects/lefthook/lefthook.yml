pre-commit:
  commands:
    greet:
      run: echo hi
