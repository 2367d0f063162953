<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_slimelm_accumulator_add' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_from_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_merge' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_to_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_check_ranges' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_compare' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_cross_validate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_decide' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_evaluate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_export' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_export_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_image_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_image_runtime' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_message_parts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_methods' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_classes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_from_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_load' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_nodes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_output_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_outputs' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_remap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_save' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_to_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_validate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_window' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_on_note' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_on_progress' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_set' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_array' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_interval' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_outside' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_strangeness' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_report' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_dates' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_numbers' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_sparse' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_text' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_windows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_cells' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read_for' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_rows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_windows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train_array' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_transform' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='4064' id='type-id-2'>
      <subrange length='508' type-id='type-id-3' id='type-id-4'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='type-id-5'/>
    <enum-decl name='slimelm_status' id='type-id-6'>
      <underlying-type type-id='type-id-7'/>
      <enumerator name='SLIMELM_OK' value='0'/>
      <enumerator name='SLIMELM_EINVAL' value='1'/>
      <enumerator name='SLIMELM_EDATA' value='2'/>
      <enumerator name='SLIMELM_EMODEL' value='3'/>
      <enumerator name='SLIMELM_EIO' value='4'/>
      <enumerator name='SLIMELM_ENOMEM' value='5'/>
      <enumerator name='SLIMELM_ELIMIT' value='6'/>
      <enumerator name='SLIMELM_ENUMERIC' value='7'/>
      <enumerator name='SLIMELM_ECANCELLED' value='8'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='type-id-8'/>
    <type-decl name='long int' size-in-bits='64' id='type-id-9'/>
    <class-decl name='slimelm_error' size-in-bits='4096' is-struct='yes' visibility='default' id='type-id-10'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='type-id-11' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='type-id-2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='slimelm_source' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-12'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='column' type-id='type-id-14' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='times' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='plus' type-id='type-id-5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='type-id-8' id='type-id-15'/>
    <typedef-decl name='__int64_t' type-id='type-id-9' id='type-id-16'/>
    <typedef-decl name='int32_t' type-id='type-id-15' id='type-id-17'/>
    <typedef-decl name='int64_t' type-id='type-id-16' id='type-id-18'/>
    <typedef-decl name='ptrdiff_t' type-id='type-id-9' id='type-id-19'/>
    <typedef-decl name='size_t' type-id='type-id-3' id='type-id-14'/>
    <typedef-decl name='slimelm_accumulator' type-id='type-id-20' id='type-id-21'/>
    <typedef-decl name='slimelm_error' type-id='type-id-10' id='type-id-22'/>
    <typedef-decl name='slimelm_model' type-id='type-id-23' id='type-id-24'/>
    <typedef-decl name='slimelm_note_fn' type-id='type-id-25' id='type-id-26'/>
    <typedef-decl name='slimelm_options' type-id='type-id-27' id='type-id-28'/>
    <typedef-decl name='slimelm_progress_fn' type-id='type-id-29' id='type-id-30'/>
    <typedef-decl name='slimelm_source' type-id='type-id-12' id='type-id-31'/>
    <typedef-decl name='slimelm_status' type-id='type-id-6' id='type-id-11'/>
    <typedef-decl name='slimelm_table' type-id='type-id-32' id='type-id-33'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='type-id-7'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-3'/>
    <pointer-type-def type-id='type-id-1' size-in-bits='64' id='type-id-34'/>
    <pointer-type-def type-id='type-id-34' size-in-bits='64' id='type-id-35'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-36'/>
    <pointer-type-def type-id='type-id-36' size-in-bits='64' id='type-id-13'/>
    <pointer-type-def type-id='type-id-37' size-in-bits='64' id='type-id-38'/>
    <pointer-type-def type-id='type-id-39' size-in-bits='64' id='type-id-40'/>
    <qualified-type-def type-id='type-id-13' const='yes' id='type-id-41'/>
    <pointer-type-def type-id='type-id-41' size-in-bits='64' id='type-id-42'/>
    <qualified-type-def type-id='type-id-5' const='yes' id='type-id-43'/>
    <pointer-type-def type-id='type-id-43' size-in-bits='64' id='type-id-44'/>
    <qualified-type-def type-id='type-id-17' const='yes' id='type-id-45'/>
    <pointer-type-def type-id='type-id-45' size-in-bits='64' id='type-id-46'/>
    <qualified-type-def type-id='type-id-18' const='yes' id='type-id-47'/>
    <pointer-type-def type-id='type-id-47' size-in-bits='64' id='type-id-48'/>
    <qualified-type-def type-id='type-id-21' const='yes' id='type-id-49'/>
    <pointer-type-def type-id='type-id-49' size-in-bits='64' id='type-id-50'/>
    <qualified-type-def type-id='type-id-24' const='yes' id='type-id-51'/>
    <pointer-type-def type-id='type-id-51' size-in-bits='64' id='type-id-52'/>
    <qualified-type-def type-id='type-id-28' const='yes' id='type-id-53'/>
    <pointer-type-def type-id='type-id-53' size-in-bits='64' id='type-id-54'/>
    <qualified-type-def type-id='type-id-31' const='yes' id='type-id-55'/>
    <pointer-type-def type-id='type-id-55' size-in-bits='64' id='type-id-56'/>
    <qualified-type-def type-id='type-id-33' const='yes' id='type-id-57'/>
    <pointer-type-def type-id='type-id-57' size-in-bits='64' id='type-id-58'/>
    <pointer-type-def type-id='type-id-5' size-in-bits='64' id='type-id-59'/>
    <pointer-type-def type-id='type-id-14' size-in-bits='64' id='type-id-60'/>
    <pointer-type-def type-id='type-id-21' size-in-bits='64' id='type-id-61'/>
    <pointer-type-def type-id='type-id-61' size-in-bits='64' id='type-id-62'/>
    <pointer-type-def type-id='type-id-22' size-in-bits='64' id='type-id-63'/>
    <pointer-type-def type-id='type-id-24' size-in-bits='64' id='type-id-64'/>
    <pointer-type-def type-id='type-id-64' size-in-bits='64' id='type-id-65'/>
    <pointer-type-def type-id='type-id-26' size-in-bits='64' id='type-id-66'/>
    <pointer-type-def type-id='type-id-28' size-in-bits='64' id='type-id-67'/>
    <pointer-type-def type-id='type-id-68' size-in-bits='64' id='type-id-69'/>
    <pointer-type-def type-id='type-id-30' size-in-bits='64' id='type-id-70'/>
    <pointer-type-def type-id='type-id-33' size-in-bits='64' id='type-id-71'/>
    <pointer-type-def type-id='type-id-71' size-in-bits='64' id='type-id-72'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-74'/>
    <pointer-type-def type-id='type-id-75' size-in-bits='64' id='type-id-76'/>
    <pointer-type-def type-id='type-id-77' size-in-bits='64' id='type-id-78'/>
    <pointer-type-def type-id='type-id-79' size-in-bits='64' id='type-id-80'/>
    <pointer-type-def type-id='type-id-81' size-in-bits='64' id='type-id-82'/>
    <pointer-type-def type-id='type-id-83' size-in-bits='64' id='type-id-84'/>
    <pointer-type-def type-id='type-id-85' size-in-bits='64' id='type-id-86'/>
    <pointer-type-def type-id='type-id-87' size-in-bits='64' id='type-id-88'/>
    <pointer-type-def type-id='type-id-89' size-in-bits='64' id='type-id-90'/>
    <pointer-type-def type-id='type-id-91' size-in-bits='64' id='type-id-92'/>
    <pointer-type-def type-id='type-id-93' size-in-bits='64' id='type-id-94'/>
    <pointer-type-def type-id='type-id-95' size-in-bits='64' id='type-id-96'/>
    <pointer-type-def type-id='type-id-97' size-in-bits='64' id='type-id-98'/>
    <pointer-type-def type-id='type-id-99' size-in-bits='64' id='type-id-100'/>
    <pointer-type-def type-id='type-id-101' size-in-bits='64' id='type-id-102'/>
    <pointer-type-def type-id='type-id-103' size-in-bits='64' id='type-id-104'/>
    <pointer-type-def type-id='type-id-105' size-in-bits='64' id='type-id-106'/>
    <pointer-type-def type-id='type-id-107' size-in-bits='64' id='type-id-108'/>
    <pointer-type-def type-id='type-id-109' size-in-bits='64' id='type-id-110'/>
    <pointer-type-def type-id='type-id-111' size-in-bits='64' id='type-id-112'/>
    <pointer-type-def type-id='type-id-113' size-in-bits='64' id='type-id-114'/>
    <pointer-type-def type-id='type-id-115' size-in-bits='64' id='type-id-116'/>
    <pointer-type-def type-id='type-id-117' size-in-bits='64' id='type-id-118'/>
    <pointer-type-def type-id='type-id-119' size-in-bits='64' id='type-id-120'/>
    <pointer-type-def type-id='type-id-121' size-in-bits='64' id='type-id-122'/>
    <pointer-type-def type-id='type-id-123' size-in-bits='64' id='type-id-124'/>
    <pointer-type-def type-id='type-id-125' size-in-bits='64' id='type-id-126'/>
    <pointer-type-def type-id='type-id-127' size-in-bits='64' id='type-id-128'/>
    <pointer-type-def type-id='type-id-129' size-in-bits='64' id='type-id-130'/>
    <pointer-type-def type-id='type-id-131' size-in-bits='64' id='type-id-132'/>
    <pointer-type-def type-id='type-id-133' size-in-bits='64' id='type-id-134'/>
    <pointer-type-def type-id='type-id-135' size-in-bits='64' id='type-id-136'/>
    <pointer-type-def type-id='type-id-137' size-in-bits='64' id='type-id-138'/>
    <pointer-type-def type-id='type-id-139' size-in-bits='64' id='type-id-140'/>
    <pointer-type-def type-id='type-id-141' size-in-bits='64' id='type-id-142'/>
    <pointer-type-def type-id='type-id-143' size-in-bits='64' id='type-id-144'/>
    <pointer-type-def type-id='type-id-145' size-in-bits='64' id='type-id-146'/>
    <pointer-type-def type-id='type-id-147' size-in-bits='64' id='type-id-148'/>
    <pointer-type-def type-id='type-id-149' size-in-bits='64' id='type-id-150'/>
    <pointer-type-def type-id='type-id-151' size-in-bits='64' id='type-id-152'/>
    <pointer-type-def type-id='type-id-153' size-in-bits='64' id='type-id-154'/>
    <pointer-type-def type-id='type-id-155' size-in-bits='64' id='type-id-156'/>
    <pointer-type-def type-id='type-id-157' size-in-bits='64' id='type-id-158'/>
    <pointer-type-def type-id='type-id-159' size-in-bits='64' id='type-id-160'/>
    <pointer-type-def type-id='type-id-161' size-in-bits='64' id='type-id-162'/>
    <pointer-type-def type-id='type-id-163' size-in-bits='64' id='type-id-164'/>
    <pointer-type-def type-id='type-id-165' size-in-bits='64' id='type-id-166'/>
    <pointer-type-def type-id='type-id-167' size-in-bits='64' id='type-id-168'/>
    <pointer-type-def type-id='type-id-169' size-in-bits='64' id='type-id-170'/>
    <pointer-type-def type-id='type-id-171' size-in-bits='64' id='type-id-172'/>
    <pointer-type-def type-id='type-id-173' size-in-bits='64' id='type-id-174'/>
    <pointer-type-def type-id='type-id-175' size-in-bits='64' id='type-id-176'/>
    <pointer-type-def type-id='type-id-177' size-in-bits='64' id='type-id-178'/>
    <pointer-type-def type-id='type-id-179' size-in-bits='64' id='type-id-180'/>
    <pointer-type-def type-id='type-id-181' size-in-bits='64' id='type-id-182'/>
    <class-decl name='slimelm_accumulator' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-20'/>
    <class-decl name='slimelm_model' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-23'/>
    <class-decl name='slimelm_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-27'/>
    <class-decl name='slimelm_table' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-32'/>
    <type-decl name='void' id='type-id-181'/>
    <var-decl name='abi_slimelm_accumulator_add' type-id='type-id-152' mangled-name='abi_slimelm_accumulator_add' visibility='default' elf-symbol-id='abi_slimelm_accumulator_add'/>
    <var-decl name='abi_slimelm_accumulator_create' type-id='type-id-146' mangled-name='abi_slimelm_accumulator_create' visibility='default' elf-symbol-id='abi_slimelm_accumulator_create'/>
    <var-decl name='abi_slimelm_accumulator_finish' type-id='type-id-98' mangled-name='abi_slimelm_accumulator_finish' visibility='default' elf-symbol-id='abi_slimelm_accumulator_finish'/>
    <var-decl name='abi_slimelm_accumulator_free' type-id='type-id-168' mangled-name='abi_slimelm_accumulator_free' visibility='default' elf-symbol-id='abi_slimelm_accumulator_free'/>
    <var-decl name='abi_slimelm_accumulator_from_json' type-id='type-id-90' mangled-name='abi_slimelm_accumulator_from_json' visibility='default' elf-symbol-id='abi_slimelm_accumulator_from_json'/>
    <var-decl name='abi_slimelm_accumulator_merge' type-id='type-id-150' mangled-name='abi_slimelm_accumulator_merge' visibility='default' elf-symbol-id='abi_slimelm_accumulator_merge'/>
    <var-decl name='abi_slimelm_accumulator_to_json' type-id='type-id-96' mangled-name='abi_slimelm_accumulator_to_json' visibility='default' elf-symbol-id='abi_slimelm_accumulator_to_json'/>
    <var-decl name='abi_slimelm_check_ranges' type-id='type-id-126' mangled-name='abi_slimelm_check_ranges' visibility='default' elf-symbol-id='abi_slimelm_check_ranges'/>
    <var-decl name='abi_slimelm_compare' type-id='type-id-142' mangled-name='abi_slimelm_compare' visibility='default' elf-symbol-id='abi_slimelm_compare'/>
    <var-decl name='abi_slimelm_cross_validate' type-id='type-id-144' mangled-name='abi_slimelm_cross_validate' visibility='default' elf-symbol-id='abi_slimelm_cross_validate'/>
    <var-decl name='abi_slimelm_decide' type-id='type-id-76' mangled-name='abi_slimelm_decide' visibility='default' elf-symbol-id='abi_slimelm_decide'/>
    <var-decl name='abi_slimelm_evaluate' type-id='type-id-132' mangled-name='abi_slimelm_evaluate' visibility='default' elf-symbol-id='abi_slimelm_evaluate'/>
    <var-decl name='abi_slimelm_export' type-id='type-id-106' mangled-name='abi_slimelm_export' visibility='default' elf-symbol-id='abi_slimelm_export'/>
    <var-decl name='abi_slimelm_export_describe' type-id='type-id-112' mangled-name='abi_slimelm_export_describe' visibility='default' elf-symbol-id='abi_slimelm_export_describe'/>
    <var-decl name='abi_slimelm_free' type-id='type-id-180' mangled-name='abi_slimelm_free' visibility='default' elf-symbol-id='abi_slimelm_free'/>
    <var-decl name='abi_slimelm_image_describe' type-id='type-id-166' mangled-name='abi_slimelm_image_describe' visibility='default' elf-symbol-id='abi_slimelm_image_describe'/>
    <var-decl name='abi_slimelm_image_runtime' type-id='type-id-80' mangled-name='abi_slimelm_image_runtime' visibility='default' elf-symbol-id='abi_slimelm_image_runtime'/>
    <var-decl name='abi_slimelm_message_parts' type-id='type-id-82' mangled-name='abi_slimelm_message_parts' visibility='default' elf-symbol-id='abi_slimelm_message_parts'/>
    <var-decl name='abi_slimelm_methods' type-id='type-id-80' mangled-name='abi_slimelm_methods' visibility='default' elf-symbol-id='abi_slimelm_methods'/>
    <var-decl name='abi_slimelm_model_classes' type-id='type-id-74' mangled-name='abi_slimelm_model_classes' visibility='default' elf-symbol-id='abi_slimelm_model_classes'/>
    <var-decl name='abi_slimelm_model_describe' type-id='type-id-100' mangled-name='abi_slimelm_model_describe' visibility='default' elf-symbol-id='abi_slimelm_model_describe'/>
    <var-decl name='abi_slimelm_model_free' type-id='type-id-170' mangled-name='abi_slimelm_model_free' visibility='default' elf-symbol-id='abi_slimelm_model_free'/>
    <var-decl name='abi_slimelm_model_from_json' type-id='type-id-92' mangled-name='abi_slimelm_model_from_json' visibility='default' elf-symbol-id='abi_slimelm_model_from_json'/>
    <var-decl name='abi_slimelm_model_load' type-id='type-id-88' mangled-name='abi_slimelm_model_load' visibility='default' elf-symbol-id='abi_slimelm_model_load'/>
    <var-decl name='abi_slimelm_model_nodes' type-id='type-id-74' mangled-name='abi_slimelm_model_nodes' visibility='default' elf-symbol-id='abi_slimelm_model_nodes'/>
    <var-decl name='abi_slimelm_model_output_name' type-id='type-id-40' mangled-name='abi_slimelm_model_output_name' visibility='default' elf-symbol-id='abi_slimelm_model_output_name'/>
    <var-decl name='abi_slimelm_model_outputs' type-id='type-id-74' mangled-name='abi_slimelm_model_outputs' visibility='default' elf-symbol-id='abi_slimelm_model_outputs'/>
    <var-decl name='abi_slimelm_model_remap' type-id='type-id-136' mangled-name='abi_slimelm_model_remap' visibility='default' elf-symbol-id='abi_slimelm_model_remap'/>
    <var-decl name='abi_slimelm_model_save' type-id='type-id-114' mangled-name='abi_slimelm_model_save' visibility='default' elf-symbol-id='abi_slimelm_model_save'/>
    <var-decl name='abi_slimelm_model_to_json' type-id='type-id-100' mangled-name='abi_slimelm_model_to_json' visibility='default' elf-symbol-id='abi_slimelm_model_to_json'/>
    <var-decl name='abi_slimelm_model_validate' type-id='type-id-128' mangled-name='abi_slimelm_model_validate' visibility='default' elf-symbol-id='abi_slimelm_model_validate'/>
    <var-decl name='abi_slimelm_model_window' type-id='type-id-74' mangled-name='abi_slimelm_model_window' visibility='default' elf-symbol-id='abi_slimelm_model_window'/>
    <var-decl name='abi_slimelm_options_create' type-id='type-id-69' mangled-name='abi_slimelm_options_create' visibility='default' elf-symbol-id='abi_slimelm_options_create'/>
    <var-decl name='abi_slimelm_options_describe' type-id='type-id-80' mangled-name='abi_slimelm_options_describe' visibility='default' elf-symbol-id='abi_slimelm_options_describe'/>
    <var-decl name='abi_slimelm_options_free' type-id='type-id-172' mangled-name='abi_slimelm_options_free' visibility='default' elf-symbol-id='abi_slimelm_options_free'/>
    <var-decl name='abi_slimelm_options_on_note' type-id='type-id-174' mangled-name='abi_slimelm_options_on_note' visibility='default' elf-symbol-id='abi_slimelm_options_on_note'/>
    <var-decl name='abi_slimelm_options_on_progress' type-id='type-id-176' mangled-name='abi_slimelm_options_on_progress' visibility='default' elf-symbol-id='abi_slimelm_options_on_progress'/>
    <var-decl name='abi_slimelm_options_set' type-id='type-id-154' mangled-name='abi_slimelm_options_set' visibility='default' elf-symbol-id='abi_slimelm_options_set'/>
    <var-decl name='abi_slimelm_predict' type-id='type-id-122' mangled-name='abi_slimelm_predict' visibility='default' elf-symbol-id='abi_slimelm_predict'/>
    <var-decl name='abi_slimelm_predict_array' type-id='type-id-116' mangled-name='abi_slimelm_predict_array' visibility='default' elf-symbol-id='abi_slimelm_predict_array'/>
    <var-decl name='abi_slimelm_predict_interval' type-id='type-id-134' mangled-name='abi_slimelm_predict_interval' visibility='default' elf-symbol-id='abi_slimelm_predict_interval'/>
    <var-decl name='abi_slimelm_predict_outside' type-id='type-id-124' mangled-name='abi_slimelm_predict_outside' visibility='default' elf-symbol-id='abi_slimelm_predict_outside'/>
    <var-decl name='abi_slimelm_predict_strangeness' type-id='type-id-120' mangled-name='abi_slimelm_predict_strangeness' visibility='default' elf-symbol-id='abi_slimelm_predict_strangeness'/>
    <var-decl name='abi_slimelm_report' type-id='type-id-118' mangled-name='abi_slimelm_report' visibility='default' elf-symbol-id='abi_slimelm_report'/>
    <var-decl name='abi_slimelm_table_add_dates' type-id='type-id-160' mangled-name='abi_slimelm_table_add_dates' visibility='default' elf-symbol-id='abi_slimelm_table_add_dates'/>
    <var-decl name='abi_slimelm_table_add_numbers' type-id='type-id-160' mangled-name='abi_slimelm_table_add_numbers' visibility='default' elf-symbol-id='abi_slimelm_table_add_numbers'/>
    <var-decl name='abi_slimelm_table_add_sparse' type-id='type-id-158' mangled-name='abi_slimelm_table_add_sparse' visibility='default' elf-symbol-id='abi_slimelm_table_add_sparse'/>
    <var-decl name='abi_slimelm_table_add_text' type-id='type-id-162' mangled-name='abi_slimelm_table_add_text' visibility='default' elf-symbol-id='abi_slimelm_table_add_text'/>
    <var-decl name='abi_slimelm_table_add_windows' type-id='type-id-156' mangled-name='abi_slimelm_table_add_windows' visibility='default' elf-symbol-id='abi_slimelm_table_add_windows'/>
    <var-decl name='abi_slimelm_table_cells' type-id='type-id-140' mangled-name='abi_slimelm_table_cells' visibility='default' elf-symbol-id='abi_slimelm_table_cells'/>
    <var-decl name='abi_slimelm_table_create' type-id='type-id-164' mangled-name='abi_slimelm_table_create' visibility='default' elf-symbol-id='abi_slimelm_table_create'/>
    <var-decl name='abi_slimelm_table_describe' type-id='type-id-138' mangled-name='abi_slimelm_table_describe' visibility='default' elf-symbol-id='abi_slimelm_table_describe'/>
    <var-decl name='abi_slimelm_table_free' type-id='type-id-178' mangled-name='abi_slimelm_table_free' visibility='default' elf-symbol-id='abi_slimelm_table_free'/>
    <var-decl name='abi_slimelm_table_read' type-id='type-id-86' mangled-name='abi_slimelm_table_read' visibility='default' elf-symbol-id='abi_slimelm_table_read'/>
    <var-decl name='abi_slimelm_table_read_files' type-id='type-id-104' mangled-name='abi_slimelm_table_read_files' visibility='default' elf-symbol-id='abi_slimelm_table_read_files'/>
    <var-decl name='abi_slimelm_table_read_for' type-id='type-id-110' mangled-name='abi_slimelm_table_read_for' visibility='default' elf-symbol-id='abi_slimelm_table_read_for'/>
    <var-decl name='abi_slimelm_table_rows' type-id='type-id-78' mangled-name='abi_slimelm_table_rows' visibility='default' elf-symbol-id='abi_slimelm_table_rows'/>
    <var-decl name='abi_slimelm_table_windows' type-id='type-id-130' mangled-name='abi_slimelm_table_windows' visibility='default' elf-symbol-id='abi_slimelm_table_windows'/>
    <var-decl name='abi_slimelm_train' type-id='type-id-148' mangled-name='abi_slimelm_train' visibility='default' elf-symbol-id='abi_slimelm_train'/>
    <var-decl name='abi_slimelm_train_array' type-id='type-id-94' mangled-name='abi_slimelm_train_array' visibility='default' elf-symbol-id='abi_slimelm_train_array'/>
    <var-decl name='abi_slimelm_train_file' type-id='type-id-84' mangled-name='abi_slimelm_train_file' visibility='default' elf-symbol-id='abi_slimelm_train_file'/>
    <var-decl name='abi_slimelm_transform' type-id='type-id-122' mangled-name='abi_slimelm_transform' visibility='default' elf-symbol-id='abi_slimelm_transform'/>
    <var-decl name='abi_slimelm_update' type-id='type-id-128' mangled-name='abi_slimelm_update' visibility='default' elf-symbol-id='abi_slimelm_update'/>
    <var-decl name='abi_slimelm_update_file' type-id='type-id-108' mangled-name='abi_slimelm_update_file' visibility='default' elf-symbol-id='abi_slimelm_update_file'/>
    <var-decl name='abi_slimelm_update_files' type-id='type-id-102' mangled-name='abi_slimelm_update_files' visibility='default' elf-symbol-id='abi_slimelm_update_files'/>
    <var-decl name='abi_slimelm_version' type-id='type-id-38' mangled-name='abi_slimelm_version' visibility='default' elf-symbol-id='abi_slimelm_version'/>
    <function-type size-in-bits='64' id='type-id-37'>
      <return type-id='type-id-13'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-39'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-14'/>
      <return type-id='type-id-13'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-79'>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-81'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-83'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-85'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-87'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-89'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-62'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-91'>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-93'>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-95'>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-97'>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-62'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-99'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-101'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-103'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-105'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-60'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-107'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-109'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-111'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-113'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-115'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-117'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-119'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-121'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-123'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-60'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-125'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-127'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-129'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-131'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-133'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-135'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-8'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-137'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-139'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-141'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-143'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-145'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-62'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-147'>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-149'>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-151'>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-58'/>
      <parameter type-id='type-id-54'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-153'>
      <parameter type-id='type-id-67'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-155'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-157'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-159'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-161'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-163'>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-165'>
      <parameter type-id='type-id-182'/>
      <parameter type-id='type-id-14'/>
      <parameter type-id='type-id-35'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-29'>
      <parameter type-id='type-id-182'/>
      <parameter type-id='type-id-13'/>
      <parameter type-id='type-id-5'/>
      <return type-id='type-id-8'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-68'>
      <return type-id='type-id-67'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-73'>
      <parameter type-id='type-id-52'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-75'>
      <parameter type-id='type-id-52'/>
      <parameter type-id='type-id-44'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-77'>
      <parameter type-id='type-id-58'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-167'>
      <parameter type-id='type-id-61'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-169'>
      <parameter type-id='type-id-64'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-171'>
      <parameter type-id='type-id-67'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-173'>
      <parameter type-id='type-id-67'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-182'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-175'>
      <parameter type-id='type-id-67'/>
      <parameter type-id='type-id-70'/>
      <parameter type-id='type-id-182'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-177'>
      <parameter type-id='type-id-71'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-179'>
      <parameter type-id='type-id-182'/>
      <return type-id='type-id-181'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-25'>
      <parameter type-id='type-id-182'/>
      <parameter type-id='type-id-13'/>
      <return type-id='type-id-181'/>
    </function-type>
  </abi-instr>
</abi-corpus>
