"""AppTest renders nothing for a bare `st.App`, so this calls what that would."""

from app import main

main()
